import { until } from '../support/until.js';
import { SERVICES, type Chain, type Service } from './chain.js';
import { compare, compareInOrder, judgeLog, type Findings } from './checker.js';
import { SHARING_KEYS } from './fixture/contracts.js';
import { checkHistory } from './history.js';
import type { Sent } from './load.js';
import { entryIn, readTopic } from './logs.js';

/** Longer than any one timeout that a fault can leave running. */
const STALLED_MS = 75_000;
const LONGEST_DRAIN_MS = 300_000;

const PROGRESS = `
  SELECT (SELECT count(*)::int FROM applied WHERE n <> ALL ($1)) + (SELECT count(*)::int FROM waybill.dead_job) AS done,
    EXISTS (SELECT FROM waybill.job WHERE type <> 'pulse') AS busy`;

/** Where each acknowledged message must end up, but for those that Kafka lost on their way to a service. */
function expectations(all: Sent[], isLost = (_service: Service, _n: number) => false) {
  const sent = all.filter(({ n }) => !isLost('first', n));
  const first = sent.filter(({ poison }) => !poison || poison === 'second');
  const onward = first.filter(({ n }) => !isLost('second', n));
  const second = onward.filter(({ poison }) => !poison);
  const dead = {
    first: sent.filter(({ poison }) => poison && poison !== 'second'),
    second: onward.filter(({ poison }) => poison),
  };
  return { first, second, call: second.filter(({ call }) => call), dead };
}

/** Waits until the services have done as much as they should, or have stopped getting further. */
export async function drain({ load, query, truncated }: Chain) {
  const unsure = new Set(truncated.map(({ n }) => n));
  const { first, second, call, dead } = expectations(load.acknowledged, (_, n) => unsure.has(n));
  const total = [first, second, call, dead.first, dead.second].flat().length;
  let last = { done: -1, at: 0 };
  const finished = async () => {
    const states = (
      await Promise.all(SERVICES.map((service) => query(service, PROGRESS, [[...unsure]])))
    ).flat();
    const done = states.reduce((sum, state) => sum + state.done, 0);
    if (done > last.done) last = { done, at: performance.now() };
    if (performance.now() - last.at > STALLED_MS) return true;
    return done >= total && !states.some(({ busy }) => busy);
  };
  await until(finished, LONGEST_DRAIN_MS, 500);
}

/** The checker's findings for each place where messages end up, and how many Kafka itself lost. */
export async function check(chain: Chain) {
  const { load, outside, query, truncated, deployment } = chain;
  const applied = (service: Service, stage: string) =>
    query(service, 'SELECT key, n FROM applied WHERE stage = $1 ORDER BY position', [stage]);
  const deadIn = async (service: Service): Promise<string[]> =>
    (await query(service, 'SELECT payload FROM waybill.dead_job')).map(({ payload }) =>
      payload?.toString('latin1'),
    );
  const done = {
    first: await applied('first', 'first'),
    second: await applied('second', 'second'),
  };
  const refused = { first: await deadIn('first'), second: await deadIn('second') };

  // A message that an election took away may have been read before, or sent again after later ones.
  const lostBy = (service: Service) => {
    const arrived = new Set(
      [...done[service], ...refused[service].map(entryIn)].map((it) => it?.n),
    );
    const taken = truncated.filter(
      ({ topic }) => (topic === deployment.input.topic) === (service === 'first'),
    );
    return new Set(taken.map(({ n }) => n).filter((n) => !arrived.has(n)));
  };
  const lost = { first: lostBy('first'), second: lostBy('second') };
  const { first, second, call, dead } = expectations(load.acknowledged, (service, n) =>
    lost[service].has(n),
  );
  const mayBeLate = new Set(truncated.map(({ key, n }) => `${key}#${n}`));
  const inOrder = (...lists: Parameters<typeof compareInOrder>) => {
    const found = compareInOrder(...lists);
    return { ...found, reordered: found.reordered.filter((id) => !mayBeLate.has(id)) };
  };
  const compareDead = (service: Service) =>
    compare(
      dead[service].map(({ value }) => value.toString('latin1')),
      refused[service],
    );
  const findings: Record<string, Findings> = {
    'first service': inOrder(first, done.first),
    'second service': inOrder(second, done.second),
    'outside server': inOrder(call, outside.applied),
    'job after its call': inOrder(call, await applied('second', 'call')),
    'dead letters of first': compareDead('first'),
    'dead letters of second': compareDead('second'),
    ...(await checkHistory(chain)),
  };
  return { findings, truncated: truncated.length, lostByKafka: lost.first.size + lost.second.size };
}

/** What the first service's outbox has left in Kafka. */
export async function checkLogs({ kafka, deployment, query }: Chain) {
  const logs = await Promise.all(deployment.innerTopics.map((it) => readTopic(kafka.address, it)));
  // Newer means published later. The input can bring a message late, if an election took its first copy.
  const published = await query('first', 'SELECT n, position::int FROM applied');
  const positions = new Map(published.map(({ n, position }) => [n, position]));
  return { records: logs.flat().length, ...judgeLog(logs.flat(), (n) => positions.get(n) ?? 0) };
}

/** How many messages of the handler with `commit: 'shared'` did commit beside another. */
export async function countShared({ query }: Chain): Promise<number> {
  const [{ shared }] = await query(
    'second',
    `SELECT coalesce(sum(jobs), 0)::int AS shared FROM (
       SELECT count(*) AS jobs FROM applied WHERE stage = 'second' AND key ~ $1 GROUP BY tx
     ) AS commits WHERE jobs > 1`,
    [SHARING_KEYS.source],
  );
  return shared;
}
