import type { Journey, Stop } from './journeys.js';
import { isBusyKey } from './load.js';

/** A fault, from its start until it was undone. Times are milliseconds since 1970. */
export interface Span {
  kind: string;
  from: number;
  to: number;
}

/** How busy the cores were between two times, in per cent. */
type Busy = (from: number, to: number) => number;

export type Trace = ReturnType<typeof traceSlowest>;

const seconds = (millis: number) => Math.round(millis / 100) / 10;
const took = ({ acknowledgedAt, endedAt }: Journey) => endedAt - acknowledgedAt;
const during = (faults: Span[], from: number, to: number) =>
  faults.filter((fault) => fault.from < to && fault.to > from);

/**
 * A key's messages run one after another, so a burst or a busy key queues behind itself. Each is told
 * apart from the other keys, whose wait is what everyone else would see.
 */
export function measureDelays(
  journeys: Journey[],
  injected: (Span & { at: number })[],
  busy: Busy,
) {
  // A burst is in force until the last of it has arrived.
  const faults = injected.map((fault) => {
    const own = journeys.filter(
      ({ burst, sentAt }) => burst === fault.kind && sentAt >= fault.from && sentAt <= fault.to,
    );
    return { ...fault, to: own.reduce((last, it) => Math.max(last, it.endedAt), fault.to) };
  });
  const steady = journeys.filter(({ burst }) => !burst);
  const others = steady.filter(({ key }) => !isBusyKey(key));
  const kinds: Record<string, Journey[]> = {
    'ordinary keys': others,
    'busy keys': steady.filter(({ key }) => isBusyKey(key)),
    'hot key': journeys.filter(({ burst }) => burst === 'hot-key'),
    'flooding tenant': journeys.filter(({ burst }) => burst === 'flooding-tenant'),
  };
  return {
    timeline: faults.map(({ kind, at, from, to }) => ({
      kind,
      at,
      seconds: seconds(to - from),
      meanwhile: percentiles(others.filter(({ sentAt }) => sentAt >= from && sentAt <= to)),
      recovery: recoveryAfter(to, others, faults),
    })),
    delays: Object.entries(kinds)
      .filter(([, some]) => some.length > 0)
      .map(([of, some]) => ({
        of,
        messages: some.length,
        ...percentiles(some),
        slowest: traceSlowest(some, faults, busy),
      })),
  };
}

/** Seconds from Kafka's acknowledgement to the end of the chain. */
function percentiles(journeys: Journey[]) {
  const sorted = journeys.map(took).toSorted((a, b) => a - b);
  const at = (share: number) => seconds(sorted[Math.floor(share * (sorted.length - 1))] ?? 0);
  return { median: at(0.5), p99: at(0.99) };
}

/** Where the time of the slowest of these went. */
function traceSlowest(journeys: Journey[], faults: Span[], busy: Busy) {
  const slowest = journeys.reduce((a, b) => (took(b) > took(a) ? b : a));
  const earlier = journeys
    .filter(({ key, n }) => key === slowest.key && n < slowest.n)
    .flatMap(({ stops }) => stops);

  let reached = slowest.acknowledgedAt;
  const legTo = (time: number, where: string, job?: ReturnType<typeof describeStop>) => {
    // A message can be stored before its sender has heard that Kafka took it.
    const [from, to] = [reached, Math.max(reached, time)];
    reached = to;
    const kinds = during(faults, from, to).map(({ kind }) => kind);
    return { where, seconds: seconds(to - from), busy: busy(from, to), faults: kinds, job };
  };
  const legs = slowest.stops.flatMap((stop) => [
    ...(stop.type.startsWith('message:')
      ? [legTo(stop.storedAt, `Kafka, until stored as ${stop.type}`)]
      : []),
    legTo(stop.endedAt, `job ${stop.type}`, describeStop(stop, earlier)),
  ]);
  const { key, n, acknowledgedAt } = slowest;
  return { key, n, seconds: seconds(took(slowest)), sentAt: new Date(acknowledgedAt), legs };
}

/** A job that is behind others of its key cannot run, so what held them up is told as well. */
function describeStop({ type, storedAt, failedAttempts, error }: Stop, earlier: Stop[]) {
  const ahead = earlier.filter((it) => it.type === type && it.endedAt > storedAt);
  const ends = [storedAt, ...ahead.map(({ endedAt }) => endedAt)];
  const standstill = ends.reduce(
    (longest, end, at) => Math.max(longest, end - (ends[at - 1] ?? end)),
    0,
  );
  const errors = [...ahead.map((it) => it.error), error].filter((it) => it !== null);
  return {
    ahead: ahead.length,
    behindSeconds: seconds(ends.at(-1)! - storedAt),
    longestStandstill: seconds(standstill),
    failedAttempts,
    errors: [...new Set(errors)],
  };
}

/**
 * Delivery has recovered from a fault once every message that was sent before its end has arrived.
 * Faults overlap, so `seconds` is the most that this one can have cost after its end. `calmSeconds`
 * is the part of that in which no fault was in force, and `alongside` names those that were.
 */
function recoveryAfter(end: number, journeys: Journey[], faults: Span[]) {
  const recoveredAt = journeys.reduce(
    (last, it) => (it.sentAt <= end ? Math.max(last, it.endedAt) : last),
    end,
  );
  const others = during(faults, end, recoveredAt).toSorted((a, b) => a.from - b.from);
  let [calm, reached] = [0, end];
  for (const other of others) {
    calm += Math.max(0, other.from - reached);
    reached = Math.max(reached, other.to);
  }
  calm += Math.max(0, recoveredAt - reached);
  const alongside = others.map(({ kind }) => kind);
  return { seconds: seconds(recoveredAt - end), calmSeconds: seconds(calm), alongside };
}
