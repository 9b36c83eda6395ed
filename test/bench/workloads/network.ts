// The one-message pipeline with its servers some way off: its rate, and then how long a message takes.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Lab, waitFor } from '../harness/lab.js';
import { type Entrant, median, type Row } from '../harness/race.js';
import { chunksOf } from '../work.js';
import { KEYS, messageOf, openPipeline, type Setup } from './forwarding.js';
import { perSecond } from './queues.js';

const ROUND_TRIP_MS = { postgres: 1, kafka: 5 };
const PARTITIONS = 12;
const HALF_LOAD_SECONDS = 10;
/** Further apart than the relay ever gathers. */
const IDLE = { perSecond: 7, messages: 35 };
/** More sends than this would have the harness and the broker take the CPU from the service. */
const TICK_MS = 20;

async function atADistance(lab: Lab, script: string, setup: Setup) {
  const { farKafka } = lab.servers;
  if (!farKafka)
    throw new Error("These rows need the benchmark's own broker. Unset KAFKA_BROKERS.");
  const database = await lab.database();
  const network = await lab.launch(
    'network',
    { farKafka, ...ROUND_TRIP_MS },
    { DATABASE_URL: database.url },
  );
  const flooded = lab.scaled(20_000, KEYS);
  const pipeline = await openPipeline(lab, script, database, {
    ...setup,
    partitions: PARTITIONS,
    messages: 2 * flooded + IDLE.messages,
    env: await network.call('addresses'),
  });
  const { startedAt, endedAt } = await pipeline.flood({ to: flooded, groups: KEYS });
  const rate = perSecond(flooded, startedAt, endedAt);

  const arrivals = new Map<number, number>();
  await lab.topics.follow(pipeline.output, false, ({ id }) => {
    if (!arrivals.has(id)) arrivals.set(id, performance.now());
  });
  let sent = flooded;

  /** Sends at a steady rate, whatever the service does. Gives each message's time, shortest first. */
  async function pace(count: number, each: number) {
    const jobs = [...chunksOf({ from: sent, to: (sent += count), groups: KEYS })].flat();
    const sentAt: number[] = [];
    for (const from = performance.now(); sentAt.length < count; await sleep(TICK_MS)) {
      const now = performance.now();
      const due = jobs.slice(sentAt.length, 1 + ((now - from) * each) / 1000);
      sentAt.push(...due.map(() => now));
      if (due.length > 0) await lab.topics.send(pipeline.input, due.map(messageOf));
    }
    await waitFor('the output', () => arrivals.size >= sent - flooded);
    return jobs.map(({ id }, at) => arrivals.get(id)! - sentAt[at]!).toSorted((a, b) => a - b);
  }

  const count = Math.min(flooded, lab.scaled((rate / 2) * HALF_LOAD_SECONDS, 100));
  const loaded = await pace(count, rate / 2);
  const idle = await pace(IDLE.messages, IDLE.perSecond);
  await pipeline.close(sent);
  return { rate, p50: median(loaded), p99: loaded[Math.floor(0.99 * count)]!, idle: median(idle) };
}

const waybill: Entrant = {
  name: 'waybill',
  run: (lab) => atADistance(lab, 'waybill', { handler: 'forward' }),
};
const stock: Entrant = {
  name: 'stock Nest',
  peer: true,
  run: (lab) => atADistance(lab, 'stock-nest', { concurrency: PARTITIONS }),
};

const row = (name: string, unit: string, figure: string): Row => ({
  name,
  unit,
  waybill: { ...waybill, figure },
  baseline: [{ ...stock, figure }],
});

export const network: Row[] = [
  row('pipeline-network', 'messages/s', 'rate'),
  row('pipeline-network-p50', 'ms', 'p50'),
  row('pipeline-network-p99', 'ms', 'p99'),
  row('pipeline-network-idle', 'ms', 'idle'),
];
