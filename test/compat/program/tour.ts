// Runs the ledger's API and the edge app, and exits with 0 if each answer is as expected.
import { AppIdentity, startApp } from '@app/platform/app';
import { AuthSettings } from '@app/platform/auth';
import { Changes } from '@app/platform/graphql';
import { Operator } from '@app/platform/ops';
import type {
  Action,
  ActionResult,
  ConsumerTiming,
  FailedState,
  Failures,
  FailureSet,
  GroupReport,
  HistoryPoint,
  JobDetail,
  JobFilter,
  JobState,
  JobSummary,
  Overview,
  Ownership,
  ReconsumeProgress,
  ReconsumeRequest,
  Selection,
  TypeReport,
} from '@app/platform/ops/api';
import { Environment } from '@app/platform/settings';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { createClient } from 'graphql-ws';
import { SignJWT } from 'jose';
import { deepStrictEqual as same, match, rejects } from 'node:assert';
import { randomBytes } from 'node:crypto';
import type { AddressInfo } from 'node:net';
import { WebSocket } from 'ws';
import { ApiModule } from './api.js';
import { edge, EdgeModule } from './edge.js';
import { Entry, In, LedgerSettings, Out, Step } from './ledger.js';

async function call<T>(url: string, body?: object, authorization = ''): Promise<T> {
  const headers = { 'content-type': 'application/json', authorization };
  const method = body ? 'POST' : 'GET';
  return (await (await fetch(url, { method, headers, body: JSON.stringify(body) })).json()) as T;
}

async function tourJobs(app: TestApp): Promise<void> {
  same(app.get(AppIdentity).name, 'ledger');
  await app.deliver(In, { key: 'a', n: 1, forward: true });
  await app.drain();
  same(app.published(Out), [{ key: 'a', n: 1, forward: true }]);
  await app.deliverRaw(In.name, 'a', '{"key":"a","n":2}');
  await app.drain();
}

async function tourGraphql(app: TestApp): Promise<void> {
  const { data } = await app.graphql(`{
    line(serial: 1) { n }
    named(key: "a") { all { n } last { n } length }
    lines(first: 1) { nodes { n } pageInfo { hasNextPage } }
  }`);
  same(data, {
    line: { n: 1 },
    named: { all: [{ n: 1 }, { n: 1 }, { n: 2 }], last: [{ n: 2 }], length: 1 },
    lines: { nodes: [{ n: 2 }], pageInfo: { hasNextPage: true } },
  });
  for (const [serial, code] of [[99, 'NOT_FOUND'] as const, [0, 'BAD_USER_INPUT'] as const]) {
    const reply = await app.graphql('query($serial: Int!) { line(serial: $serial) { n } }', {
      serial,
    });
    same(reply.errors?.[0]?.extensions?.code, code);
  }
  const watch = app.get(Changes).watch(Entry, 1);
  same(((await watch.next()).value as Entry).key, 'a');
  await watch.return?.();
}

async function tourOps(app: TestApp): Promise<void> {
  const ops = <T>(route: string, body?: object) => call<T>(`${app.url}/ops/${route}`, body);
  await app.enqueue(Step, { key: 'b', n: 1, fault: 'permanent' });
  await rejects(app.drain(), /Failed for good/);

  const blocked: FailedState = 'blocked';
  const state: JobState = blocked;
  const filter: JobFilter = { state, type: 'step', group: 'b', limit: 10 };
  const [job] = await ops<JobSummary[]>('search', filter);
  same([job?.state, job?.queue, job?.group, job?.attempts], ['blocked', 'default', 'b', 1]);
  const detail = await ops<JobDetail>(`job?id=${job?.id}`);
  same([detail.encoding, detail.payload], ['utf8', '{"key":"b","n":1,"fault":"permanent"}']);
  const sets: FailureSet[] = (await ops<Failures>('failures')).sets;
  same([sets[0]?.type, sets[0]?.jobs], ['step', 1]);
  same((await ops<GroupReport>('group?key=b')).queues[0]?.length, 1);

  const selection: Selection = { id: detail.id };
  const action: Action = 'skip';
  same((await ops<ActionResult>(`actions/${action}`, selection)).changed, 1);
  const operator = app.get(Operator);
  same((await operator.retry(selection, 'tour')).changed, 0);
  same((await operator.skip({ error: 'None', type: 'step', state: blocked }, 'tour')).changed, 0);
  same((await operator.replay(selection, 'tour')).changed, 1);
}

/** The answers that need a broker, as a dashboard would read them. It only has to compile. */
export function summarise(overview: Overview, timing: ConsumerTiming, last: ReconsumeProgress) {
  const { owners }: Ownership = overview;
  const types: TypeReport[] = overview.types;
  const history: HistoryPoint[] = overview.history;
  const again: ReconsumeRequest = { topic: In.name, from: history[0]?.time ?? 0, dryRun: true };
  return [owners.length, types[0]?.waiting, timing.maxPollRecords, last.total - last.read, again];
}

async function tourEdge(): Promise<void> {
  const secret = randomBytes(32).toString('hex');
  const auth = { AUTH_MODE: 'jwt', AUTH_SECRET: secret, AUTH_ISSUER: 'us', AUTH_AUDIENCE: 'edge' };
  same(new AuthSettings(new Environment(auth)).AUTH_ISSUER, 'us');
  Object.assign(process.env, auth, { PORT: '0' });
  await startApp(EdgeModule);

  const url = `http://127.0.0.1:${(edge.server!.address() as AddressInfo).port}`;
  const token = await new SignJWT({ sub: 'ann', iss: 'us', aud: 'edge', scope: 'read' })
    .setProtectedHeader({ alg: 'HS256' })
    .setExpirationTime('1h')
    .sign(Buffer.from(secret));
  const authorization = `Bearer ${token}`;
  const me = await call(`${url}/me`, undefined, authorization);
  same(me, { subject: 'ann', writes: false, iss: 'us' });
  same((await fetch(`${url}/me`)).status, 401);
  const query = '{ year(of: "2026-03-01T08:00:00Z") who no }';
  same(await call(`${url}/ask`, { query }, authorization), {
    data: { year: 2026, who: 'ann', no: null },
    codes: ['CONFLICT'],
  });
  same((await call<{ status: string }>(`${url}/health/ready`)).status, 'degraded');
  match(await (await fetch(`${url}/metrics`)).text(), /^waybill_visits_total{who="ann".*} 1$/m);

  const client = createClient({
    url: `${url.replace('http', 'ws')}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: { authorization },
  });
  await client.iterate({ query: '{ who }' }).next();
  same(edge.sockets, [['ann', authorization]]);
}

same(new LedgerSettings(new Environment({ LEDGER_HANG: '2s' })).LEDGER_HANG, 2000);
const app = await createTestApp(ApiModule, { env: { LEDGER_FAILS: 'true' } });
try {
  await tourJobs(app);
  await tourGraphql(app);
  await tourOps(app);
} finally {
  await app.close();
}
await tourEdge();
console.log('The tour is complete.');
process.exit(0);
