import type { HistoryPoint, Ownership, Pause, TypeReport, Wait } from '@app/platform/ops/api';
import type { Facts } from './facts.js';
import { add, derive, greatest, judge, total, type Known, type Total } from './known.js';
import type { Reading } from './reading.js';

/** A service's tie to a topic. */
export interface Link {
  kind: 'publishes' | 'consumes';
  topic: string;
  rate: Known<number> | undefined;
  /** The outbox, or the lag. */
  held: Known<number> | undefined;
}

export type Count = 'waiting' | 'delayed' | 'retrying' | 'blocked' | 'dead' | 'oldestSeconds';

/** What is known of a service now. */
export interface Service {
  name: string;
  /** Nothing can be read from it: it is down, or its Postgres is, or the gateway. */
  cutOff: boolean;
  counts: Known<Omit<TypeReport, 'rate'>[]> | undefined;
  /** Jobs done per second, by type. */
  rates: Known<Map<string, number>> | undefined;
  ownership: Known<Ownership> | undefined;
  /** Undefined until it has told its topics. */
  links: Link[] | undefined;
  history: HistoryPoint[];
  keepsLatest: string[];
  pauses: Pause[];
  /** By type. Empty while it is cut off, since the outage says more. */
  waits: ReadonlyMap<string, Wait>;
  /** How far its clock is ahead of the browser's. Undefined until it has answered. */
  clockAheadMs: number | undefined;
}

export function assessService(
  name: string,
  { last }: Reading<Facts>,
  now: number,
  unheard: boolean,
): Service {
  const facts = last?.value;
  const cutOff = unheard || facts?.down.postgres !== undefined;
  const counts = judge(facts?.counts, now, cutOff);
  const working = judge(facts?.working, now, cutOff);
  const noLag = unheard || facts?.down.kafka !== undefined;
  const links = facts && [
    ...facts.latest.publishes.map(({ topic, kafkaName }): Link => ({
      kind: 'publishes',
      topic: kafkaName,
      rate: derive(working, (it) => on(topic, it.publishes)?.rate ?? 0),
      held: countOf({ counts }, ['waiting'], `publish:${topic}`),
    })),
    ...facts.latest.consumes.map(({ topic, kafkaName, lag }): Link => ({
      kind: 'consumes',
      topic: kafkaName,
      rate: derive(working, (it) => on(topic, it.consumes)?.rate ?? 0),
      held: judge(facts.lags.get(topic), now, noLag || lag === null),
    })),
  ];
  return {
    name,
    cutOff,
    counts,
    rates: derive(working, ({ types }) => new Map(types.map(({ type, rate }) => [type, rate]))),
    ownership: working,
    links,
    history: facts?.history ?? [],
    keepsLatest: facts?.latest.keepsLatest ?? [],
    pauses: facts?.latest.pauses ?? [],
    waits: new Map(Object.entries((!cutOff && facts?.latest.waits) || {})),
    clockAheadMs: last && last.value.latest.time - last.at,
  };
}

/** A view's own reading from a service, such as its failures, judged like all else. */
export function judgeReading<T>(
  service: Service,
  { last, error }: Reading<T>,
  now: number,
): Known<T> | undefined {
  return judge(last, now, service.cutOff || error !== undefined);
}

/** Some of the counts together, of one job type or of all. */
export function countOf(
  { counts }: Pick<Service, 'counts'>,
  fields: Count[],
  type?: string,
): Known<number> | undefined {
  if (!counts) return undefined;
  const rows = counts.value.filter((row) => type === undefined || row.type === type);
  const values = rows.flatMap((row) => fields.map((field) => row[field]));
  return {
    ...counts,
    value: fields.includes('oldestSeconds') ? greatest(values) : add(values),
    estimated: rows.some((row) => row.estimated?.some((field) => fields.includes(field))),
  };
}

export function rateOf({ rates }: Service): Known<number> | undefined {
  return derive(rates, (byType) => add([...byType.values()]));
}

export function totalOf(
  services: Service[],
  part: (service: Service) => Known<number> | undefined,
  combine?: (values: number[]) => number,
): Total {
  return total(
    services.map((service) => [service.name, part(service)]),
    combine,
  );
}

export function totalLag(services: Service[]): Total {
  return total(
    services.flatMap(({ name, links }) => {
      const lags = links?.filter(({ kind }) => kind === 'consumes').map(({ held }) => held);
      return (lags ?? [undefined]).map((lag): [string, typeof lag] => [name, lag]);
    }),
  );
}

function on<T extends { topic: string }>(topic: string, rows: T[]): T | undefined {
  return rows.find((row) => row.topic === topic);
}
