// An idempotent mutation acts once, behind the gateway too, wherever its instance is killed.
import { execa } from 'execa';
import { randomUUID } from 'node:crypto';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../libs/cli/src/stack/ports.js';
import { createMigratedDatabase } from '../../libs/platform/src/testing/test-database.js';
import { bearer, JWT } from '../rest/edge.js';
import { startGateway } from './fixtures/apps.js';
import { connect, post } from './fixtures/client.js';
import { startTill } from './fixtures/till.js';

const SELL = 'mutation ($item: String!) { sell(item: $item) { ... on Receipt { id } } }';

let env: Record<string, string>;
let db: DataSource;
let [till, gateway, sdl] = ['', '', ''];
let headers: Record<string, string>;
const cleanups: (() => unknown)[] = [];

async function gatewayOver(urls: string, schema = sdl) {
  const services = '{ "till": { "port": 1, "paths": ["/sales"] } }';
  const files = { 'services.json': services, 'apps/till/schema.graphql': schema };
  return (await startGateway(files, { ...JWT, TILL_URL: urls, SERVICE_TIMEOUT: '2m' })).url;
}

const sold = async () => (await db.query('SELECT item FROM sale ORDER BY 1')).map((it) => it.item);

beforeAll(async () => {
  const database = await createMigratedDatabase();
  env = { ...JWT, PORT: '0', DATABASE_URL: database.url, DATABASE_IDLE_TRANSACTION_TIMEOUT: '2m' };
  const app = await startTill(env);
  cleanups.push(() => app.close(), database.drop);
  [till, db] = [await app.getUrl(), app.get(DataSource)];
  await db.query('CREATE TABLE sale (id serial PRIMARY KEY, item text)');
  sdl = (await post(till, '{ _service { sdl } }', {}, await bearer())).data._service.sdl;
  gateway = await gatewayOver(till);
});
afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
});
beforeEach(async () => {
  headers = { ...(await bearer('sell')), 'idempotency-key': randomUUID() };
  await db.query('DELETE FROM sale');
});

test('a repeat resolves the first result for its own selection', async () => {
  const sell = (fields: string) =>
    post(gateway, `mutation { sell(item: "pen") { ... on Receipt { ${fields} } } }`, {}, headers);
  const { id, at } = (await sell('id at')).data.sell;
  expect(
    await sell('__typename at tender total label nextSerial copies { copies { id } }'),
  ).toEqual({
    status: 200,
    data: {
      sell: {
        __typename: 'Receipt',
        at,
        tender: 'Card',
        total: '5c',
        label: `No. ${id}`,
        nextSerial: String(2n ** 70n + 1n),
        copies: [{ copies: [{ id }] }],
      },
    },
  });
  expect(await sold()).toEqual(['pen']);
});

test('what a serializer hides is neither stored nor shown to a repeat', async () => {
  await db.query('DELETE FROM waybill.request');
  const sell = () => post(till, 'mutation { sellDiscreetly { id at secret } }', {}, headers);
  const first = await sell();
  expect(first.data.sellDiscreetly.secret).toBeNull();
  expect(await sell()).toEqual(first);
  expect(JSON.stringify(await db.query('TABLE waybill.request'))).not.toContain('hidden');
});

test('each mutation of a document acts once, and has the same key directly and on a socket', async () => {
  const sell = 'sell(item: "pen") { ... on Receipt { id } }';
  const query = `mutation { a: ${sell} b: ${sell} sellDiscreetly { id } }`;
  const { data } = await post(gateway, query, {}, headers);
  expect((await post(gateway, query, {}, headers)).data).toEqual(data);
  expect((await post(till, query, {}, headers)).data).toEqual(data);
  const { events } = connect(till, undefined, headers).subscribe(query);
  await expect.poll(() => events).toEqual([{ data }]);
  expect(await sold()).toEqual(['discreet', 'pen', 'pen']);
});

test('a repeat gets the first refusal, and is refused for another input or a missing scope', async () => {
  const errorOf = async (item: string, more = {}) =>
    (await post(gateway, SELL, { item }, { ...headers, ...more })).errors[0];
  const first = await errorOf('declined');
  expect(first.extensions).toMatchObject({ code: 'DECLINED', id: expect.any(Number) });
  expect(await errorOf('declined')).toEqual(first);
  expect((await errorOf('pen')).extensions.code).toBe('BAD_USER_INPUT');
  expect((await errorOf('declined', await bearer())).extensions.code).toBe('FORBIDDEN');
  expect(await sold()).toEqual(['declined']);
});

test("an instance that is behind the gateway's schema refuses the form that may be repeated", async () => {
  const query = 'mutation { sellAgain(item: "pen") { id } }';
  const direct = await fetch(`${till}/graphql`, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify({ idempotentQuery: query }),
  });
  expect(await direct.json()).toMatchObject({ errors: [{ extensions: { code: 'BAD_REQUEST' } }] });
  expect(await sold()).toEqual([]);

  const ahead = await gatewayOver(till, sdl.replace(/sellAgain.*/, '$& @idempotent'));
  expect((await post(ahead, query, {}, headers)).errors).toBeUndefined();
  expect(await sold()).toEqual(['pen']);
});

test('a kill at any point leaves each request with one effect', async () => {
  const victim = execa('node', ['tools/bin/run.mjs', 'test/graphql/fixtures/till.ts'], {
    env: { ...env, TILL_IS_VICTIM: '1' },
    reject: false,
  });
  onTestFinished(() => void victim.kill('SIGKILL'));
  let output = '';
  victim.stdout.on('data', (chunk) => (output += chunk));
  await expect.poll(() => output, { timeout: 60_000 }).toMatch(/listening .*\n/);
  // The second instance is not there yet, so all requests reach the victim.
  const port = await freePort();
  const url = await gatewayOver(`${/listening (.*)/.exec(output)![1]},http://127.0.0.1:${port}`);

  const points = ['after the commit', 'before the commit', 'before the reply'];
  const keyed = (item: string) => ({ ...headers, 'idempotency-key': item });
  const mutate = (item: string) => post(url, SELL, { item }, keyed(item));
  const route = async (item: string, base = url) => {
    const response = await fetch(`${base}/sales`, {
      method: 'POST',
      headers: { ...keyed(item), 'content-type': 'application/json' },
      body: JSON.stringify({ item }),
    });
    return response.status;
  };
  const [mutations, routes] = ['graphql', 'rest'].map((it) => points.map((at) => `${it} ${at}`));
  const answers = Promise.all(mutations!.map(mutate));
  const statuses = Promise.all(routes!.map((it) => route(it)));
  await expect.poll(() => output.match(/stopped/g)?.length).toBe(6);
  expect(await Promise.all(routes!.map((it) => route(it, till)))).toEqual([409, 409, 201]);

  const survivor = await startTill({ ...env, PORT: String(port) });
  onTestFinished(() => survivor.close());
  victim.kill('SIGKILL');

  // The gateway repeats a mutation, and leaves a route to its client.
  const receipt = { status: 200, data: { sell: { id: expect.any(Number) } } };
  expect(await answers).toEqual([
    { status: 200, data: { sell: null }, errors: [expect.anything()] },
    receipt,
    receipt,
  ]);
  expect((await answers)[0]!.errors[0].extensions).toMatchObject({ code: 'GONE', committed: true });
  expect(await statuses).toEqual([502, 502, 502]);
  await expect.poll(() => Promise.all(routes!.map((it) => route(it)))).toEqual([410, 201, 201]);
  expect(await sold()).toEqual([...mutations!, ...routes!]);
}, 120_000);
