import { until } from '../support/until.js';
import { SERVICES, type Chain, type Service } from './chain.js';
import { compare, compareInOrder, type Findings } from './checker.js';
import { SHARING_KEYS } from './fixture/contracts.js';
import type { Sent } from './load.js';

/** Longer than any one timeout that a fault can leave running. */
const STALLED_MS = 75_000;
const LONGEST_DRAIN_MS = 300_000;

const PROGRESS = `
  SELECT (SELECT count(*)::int FROM applied) + (SELECT count(*)::int FROM waybill.dead_job) AS done,
    EXISTS (SELECT FROM waybill.job WHERE type <> 'pulse') AS busy`;

/** Where each acknowledged message must end up. */
function expectations(sent: Sent[]) {
  const first = sent.filter(({ poison }) => !poison || poison === 'second');
  const second = first.filter(({ poison }) => !poison);
  const dead = {
    first: sent.filter(({ poison }) => poison && poison !== 'second'),
    second: first.filter(({ poison }) => poison),
  };
  return { first, second, call: second.filter(({ call }) => call), dead };
}

/** Waits until the services have done as much as they should, or have stopped getting further. */
export async function drain({ load, query }: Chain) {
  const { first, second, call, dead } = expectations(load.acknowledged);
  const total = [first, second, call, dead.first, dead.second].flat().length;
  let last = { done: -1, at: 0 };
  const finished = async () => {
    const states = (await Promise.all(SERVICES.map((service) => query(service, PROGRESS)))).flat();
    const done = states.reduce((sum, state) => sum + state.done, 0);
    if (done > last.done) last = { done, at: performance.now() };
    if (performance.now() - last.at > STALLED_MS) return true;
    return done >= total && !states.some(({ busy }) => busy);
  };
  await until(finished, LONGEST_DRAIN_MS, 500);
}

/** The checker's findings for each place where messages end up. */
export async function check({ load, outside, query }: Chain): Promise<Record<string, Findings>> {
  const { first, second, call, dead } = expectations(load.acknowledged);
  const applied = (service: Service, stage: string) =>
    query(service, 'SELECT key, n FROM applied WHERE stage = $1 ORDER BY position', [stage]);
  const compareDead = async (service: Service) => {
    const rows = await query(service, 'SELECT payload FROM waybill.dead_job');
    return compare(
      dead[service].map(({ value }) => value.toString('latin1')),
      rows.map(({ payload }) => payload?.toString('latin1')),
    );
  };
  return {
    'first service': compareInOrder(first, await applied('first', 'first')),
    'second service': compareInOrder(second, await applied('second', 'second')),
    'outside server': compareInOrder(call, outside.applied),
    'job after its call': compareInOrder(call, await applied('second', 'call')),
    'dead letters of first': await compareDead('first'),
    'dead letters of second': await compareDead('second'),
  };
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
