// Other keys' rate beside one key with a million messages, against their rate alone.
//
// One service gets bursts of messages on 1,000 keys, each timed from its first send until its last
// message is handled. Between the bursts that it gets alone and those beside the hot key, the
// million go through Kafka and are stored, which is not timed. So they wait in Postgres, and run at
// 5 ms each throughout. The peak memory is that of the whole run, the storing included.
import assert from 'node:assert/strict';
import { type Lab, unique, waitFor } from '../harness/lab.js';
import { median, type Row } from '../harness/race.js';
import { chunksOf } from '../work.js';
import { perSecond } from './queues.js';

const KEYS = 1000;
/** Single bursts differ by a third, as when autovacuum runs beside one. */
const BURSTS = 15;
/** As many as fit in one of Kafka's batches. */
const HOT_SEND = 4000;

const toMessage = (job: { group: string }) => ({ key: job.group, value: JSON.stringify(job) });

async function run(lab: Lab) {
  const name = unique();
  await lab.topics.create([name]);
  const database = await lab.database();
  const settings = { handler: 'consumeWithHotKey', waitMs: 5, name, input: name };
  const service = await lab.launch('waybill', settings, { DATABASE_URL: database.url });
  await service.start();
  await waitFor('the consumer', () => lab.topics.isConsuming(name, name), 100);

  const size = lab.scaled(40_000, KEYS);
  let sent = 0;
  async function burst() {
    const plan = { from: sent, to: (sent += size), groups: KEYS };
    const sends = [...chunksOf(plan)].map((jobs) => jobs.map(toMessage));
    const startedAt = performance.now();
    for (const messages of sends) await lab.topics.send(name, messages);
    await waitFor('the other keys', async () => (await service.count()) >= sent);
    return perSecond(size, startedAt, performance.now());
  }
  /** The first burst warms the service up. */
  async function rate() {
    const rates: number[] = [];
    for (let n = 0; n <= BURSTS; n++) rates.push(await burst());
    return median(rates.slice(1));
  }

  const alone = await rate();
  const hot = lab.scaled(1_000_000, 20_000);
  for (const jobs of chunksOf({ to: hot, groups: 1 }, HOT_SEND)) {
    await lab.topics.send(
      name,
      jobs.map((job) => toMessage({ ...job, group: 'hot' })),
    );
  }
  const last = `SELECT pg_sequence_last_value(pg_get_serial_sequence('waybill.job', 'seq'))::int`;
  await waitFor('the inbox', async () => (await database.value(last)) >= sent + hot, 100);
  const before = await service.call('hotKey');
  const beside = await rate();

  const after = await service.call('hotKey');
  assert.ifError(after.problem);
  assert(before.count < after.count && after.count < hot, 'The hot key was not at work throughout');
  return { alone, beside, megabytes: await service.call('peakMegabytes') };
}

export const hotKey: Row[] = [
  {
    name: 'hot-key',
    unit: 'messages/s',
    target: 0.9,
    once: true,
    waybill: { name: 'waybill', run, figure: 'beside' },
    baseline: [{ name: 'waybill without that key', run, figure: 'alone' }],
  },
  {
    name: 'hot-key-memory',
    unit: 'MB',
    target: 1,
    once: true,
    waybill: { name: 'waybill', run, figure: 'megabytes' },
    baseline: 400,
  },
];
