import type { Arbiter } from './arbiter.js';

const STANDSTILL_MS = 5000;
const NAMED = 10;

/** Which types have waited in vain for a connection, and who has them. Nothing while they move. */
export function describeStandstill({ lines, lent, pool }: Arbiter): string | undefined {
  const longAgo = performance.now() - STANDSTILL_MS;
  // Among many busy types, a turn may be long in coming although all connections move.
  const isHeldUp = lent.some(({ since }) => since < longAgo);
  const waiting = lines
    .filter(({ movedAt, isStuck }) => movedAt < longAgo && (isHeldUp || isStuck))
    .map((line): Count => {
      const atPool = lent.filter((loan) => loan.line === line && !loan.connection);
      return [line.type, line.waiting + atPool.length];
    })
    .filter(([, calls]) => calls > 0);
  if (waiting.length === 0) return undefined;

  const held = lent.filter(({ connection }) => connection);
  const holders = held.map(({ line }): Count => [line.type, 1]);
  const others = pool.totalCount - pool.idleCount - held.length;
  if (others > 0) holders.push(['requests and other code', others]);
  const blocked = held.filter(({ isBlocked }) => isBlocked).length;
  return (
    `Calls of ${list(waiting)} wait for a connection, and have not moved for ${STANDSTILL_MS / 1000}s. ` +
    `Connections are held by ${list(holders) || 'nobody'}` +
    (blocked > 0 ? `, and ${blocked} of them wait for a lock in Postgres` : '')
  );
}

type Count = [name: string, count: number];

function list(counts: Count[]): string {
  const sums = new Map<string, number>();
  for (const [name, count] of counts) sums.set(name, (sums.get(name) ?? 0) + count);
  const named = [...sums].sort((a, b) => b[1] - a[1]).map(([name, sum]) => `${name} (${sum})`);
  const rest = named.splice(NAMED).length;
  return named.join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
