// Has a release's own code fill its databases with every kind of unfinished work.
import { randomUUID } from 'node:crypto';
import { dump } from '../support/dump.js';
import { call, query, type App, type Lab } from '../support/lab.js';
import * as system from '../support/system.js';
import { seedErrands } from './errands.js';
import { seedPast } from './past.js';
import { CONTEXT, LONG_KEY, TEXT } from './texts.js';
import { seedTimers } from './timers.js';

const TRACE = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';

const line = (key: string, fault?: string) =>
  [1, 2, 3].map((n) => ({ key, n, text: TEXT, fault: n === 1 ? fault : undefined }));

const orders = (to: string, items: object[], delay?: string) =>
  items.map((item) => ({ to, item, delay, context: CONTEXT }));

// A message with no ce_id is known by its place and time, so all are fixed.
const MESSAGES = [
  ...line('read-with-id').map((item) => ({ item, headers: { ce_id: `id-${item.n}` } })),
  ...line('read-with-source').map((item) => ({
    item,
    headers: { ce_id: `id-${item.n}`, ce_source: 'elsewhere' },
  })),
  ...line('read-without-id').map((item) => ({ item, headers: {} })),
  ...line('message-retrying', 'error').map((item) => ({
    item,
    headers: { 'x-note': TEXT, ...CONTEXT },
  })),
  { item: { key: 'message-invalid', n: 'one' }, headers: {} },
].map(({ item, headers }, index) => ({
  partition: 0,
  timestamp: String(Date.UTC(2026, 0, 1) + index),
  key: item.key,
  value: JSON.stringify(item),
  headers,
}));

/** Refused on arrival. Only the last can be read once LEDGER_FAILS is gone. */
const REFUSED = [
  { key: 'refused-bytes', value: { base64: Buffer.from([0xff, 0, 0xfe]).toString('base64') } },
  { key: 'refused-text', value: 'no JSON' },
  { key: 'refused-tombstone', value: null },
  {
    key: 'refused-then',
    value: JSON.stringify({ key: 'refused-then', n: 1, fault: 'unreadable' }),
  },
].map((message, index) => ({
  ...message,
  partition: 2,
  timestamp: String(Date.UTC(2026, 0, 1) + index),
  headers: CONTEXT,
}));

const WHILE_UP = [
  ...orders('step', line('retrying', 'error')),
  ...orders('step', line('postponed', 'later')),
  ...orders('step', line('blocked', 'permanent')),
  ...orders('chore', [{ key: 'dead', n: 1, text: TEXT, fault: 'permanent' }]),
  ...orders('step', line('delayed'), '30m'),
  ...orders('step', [{ key: 'far-off', n: 1 }], '10d'),
  ...orders('step', line('waiting', 'hang')),
  ...orders('step', line(LONG_KEY, 'hang')),
];

const WHILE_DOWN = [
  ...orders('outbox', [...line('unsent'), ...line(LONG_KEY)]),
  ...orders('tombstone', [{ key: 'unsent', n: 4 }]),
];

async function plan(gateway: App, name: string) {
  const stops = [
    { name: 'Tallinn', lat: 59.437, lon: 24.7536, plannedAt: '2026-03-01T08:00:00Z' },
    { name: 'Pärnu', lat: 58.3859, lon: 24.4971, plannedAt: '2026-03-01T10:00:00Z' },
  ];
  const input = { reference: name, vehicleId: `truck-${name}`, stops };
  const text = 'mutation($input: PlanTransportInput!) { planTransport(input: $input) { id } }';
  return { ...input, ...(await system.graphql(gateway, text, { input })).planTransport };
}

/** One transport that is over, and one that is halfway. */
async function seedSample(lab: Lab, gateway: App) {
  const [finished, halfway] = [await plan(gateway, 'finished'), await plan(gateway, 'halfway')];
  await system.reportAt(gateway, finished, 0);
  await system.reportAt(gateway, finished, 1);
  await system.reportAt(gateway, halfway, 0);
  const read = () =>
    Promise.all([finished, halfway].map((it) => system.readTransport(gateway, it.id)));
  await lab.waitFor('the transports to move', async () => {
    return (await read()).map(({ status }) => status).join() === 'COMPLETED,IN_TRANSIT';
  });
  return read();
}

/** A position that has come before its transport's plan, and that `eta` must keep until then. */
async function seedEarlyPosition(lab: Lab, database: string) {
  const transportId = randomUUID();
  const value = JSON.stringify({
    transportId,
    lat: 59,
    lon: 24,
    recordedAt: '2026-03-01T08:00:00Z',
  });
  await lab.producer.send({ topic: 'positions', messages: [{ key: transportId, value }] });
  await lab.waitFor('the early position', async () => {
    return (await system.earlyPositionsIn(database)).includes(transportId);
  });
  return transportId;
}

/** An invalid message blocks its key, until an operator makes it a dead letter. */
async function skipInvalid(lab: Lab, ledger: App) {
  for (const group of ['message-invalid', ...REFUSED.map(({ key }) => key)]) {
    await lab.waitFor(`${group} to be skipped`, async () => {
      const [job] = await system.jobsOf(ledger, { group });
      if (job?.state === 'blocked') await call(`${ledger.url}/ops/actions/skip`, { id: job.id });
      return job?.state === 'dead';
    });
  }
}

/** Returns the dumps, and what a test needs to know of them. It stops the lab's broker. */
export async function seed(lab: Lab, root: string) {
  const databases: Record<string, string> = {};
  for (const name of system.SERVICES) databases[name] = await lab.createDatabase();
  await system.createLedgerTopics(lab);
  const env = { LEDGER_FAILS: 'true' };
  const oldMessages = await seedPast(lab, root, { ...env, DATABASE_URL: databases.ledger! });
  const apps = await system.startSystem(lab, { root, databases, env });
  const [ledger, gateway] = [apps.ledger!, apps.gateway!];
  const place = async (list: object[]) => {
    const ids = await call(`${ledger.url}/orders`, list);
    return list.map((order, index) => ({ ...order, id: ids[index] }));
  };

  const traced = MESSAGES.map((it) => ({ ...it, headers: { ...it.headers, traceparent: TRACE } }));
  await lab.producer.send({
    topic: 'ledger-in',
    messages: [...traced, ...REFUSED.map(system.toKafka)],
  });
  const placed = await place(WHILE_UP);
  const [finished, halfway] = await seedSample(lab, gateway);
  const unplanned = await seedEarlyPosition(lab, databases.eta!);
  await skipInvalid(lab, ledger);
  await lab.waitFor('the jobs to fail', async () => {
    const jobs = (await system.jobsOf(ledger)).filter((it) => it.queue !== 'process:errand');
    const states = jobs.map(({ state }) => state);
    const read = (await system.entriesIn(databases.ledger!)).filter((it) =>
      it.key.startsWith('read-'),
    );
    const count = (state: string) => states.filter((it) => it === state).length;
    return [count('retrying'), count('blocked'), count('dead'), read.length].join() === '3,1,6,9';
  });
  const timers = await seedTimers(lab, ledger);
  const errands = await seedErrands(lab, ledger);

  await lab.broker.kill();
  const unsent = await place(WHILE_DOWN);
  const unannounced = await plan(gateway, 'unannounced');
  await system.reportAt(gateway, unannounced, 0);
  const jobs = await system.jobsOf(ledger);
  await Promise.all(Object.values(apps).map((app) => app.stop()));

  const [{ now }] = await query(databases.ledger!, 'SELECT now()');
  const dumps: Record<string, string> = {};
  for (const name of system.SERVICES) dumps[name] = await dump(databases[name]!);
  const transports = { finished, halfway, unannounced, unplanned };
  const messages = { messages: traced, oldMessages, refused: REFUSED };
  const stored = { dumpedAt: now, ...messages, placed, unsent, timers, errands, jobs, transports };
  return { dumps, stored };
}
