import { expect, test } from 'vitest';
import { learn } from './facts.js';
import { afterRequest, ApiError } from './reading.js';
import { seriesOf } from './series.js';
import { countOf, rateOf, totalLag, totalOf } from './service.js';
import { assess } from './system.js';

const WORK = {
  type: 'work',
  rate: 5,
  waiting: 3,
  delayed: 0,
  retrying: 0,
  blocked: 0,
  dead: 2,
  oldestSeconds: 1,
};
const HEALTHY = {
  time: 0,
  instances: ['one'],
  owners: ['one'],
  problems: [],
  pauses: [],
  waits: {},
  types: [WORK],
  consumes: [{ topic: 'orders', kafkaName: 'orders', rate: 5, lag: 7 }],
  publishes: [],
  history: [],
  down: {},
  countsAgeMs: 0,
  lagAgeMs: 0,
  keepsLatest: [],
};

/** A page that watches the services a and b. Times are in seconds. */
function watch(...healthy: string[]) {
  let gateway = {};
  const readings = new Map();
  const page = {
    gateway(at: number, error?: ApiError) {
      const outcome = error ? { error } : { value: ['a', 'b'] };
      gateway = afterRequest(gateway, outcome, at * 1000, at * 1000);
    },
    hear(name: string, at: number, news: object = {}, askedAt = at) {
      const before = readings.get(name) ?? {};
      const outcome =
        news instanceof ApiError
          ? { error: news }
          : { value: learn(before.last?.value, { ...HEALTHY, ...news }, at * 1000) };
      readings.set(name, afterRequest(before, outcome, askedAt * 1000, at * 1000));
    },
    at(seconds: number) {
      const system = assess(gateway, readings, seconds * 1000);
      const { services } = system;
      const dead = totalOf(services, (it) => countOf(it, ['dead']));
      return { ...system, dead, done: totalOf(services, rateOf), lag: totalLag(services) };
    },
  };
  page.gateway(0);
  for (const name of healthy) page.hear(name, 0);
  return page;
}

const silence = new ApiError('no answer', 'timeout');

test('it is live only once every service has answered, and only while answers keep coming', () => {
  expect(watch('a').at(0)).toMatchObject({ state: 'connecting', dead: { lacks: ['b'] } });
  const page = watch('a', 'b');
  expect(page.at(2)).toMatchObject({
    state: 'live',
    dead: { known: { value: 4, old: false }, lacks: [] },
  });
  expect(page.at(60)).toMatchObject({
    state: 'delayed',
    dead: { known: { ageMs: 60_000, old: true } },
  });
});

test('counts have the age that the service gives them, and older ones never replace newer', () => {
  const page = watch('a');
  page.hear('b', 1, { countsAgeMs: 40_000 });
  expect(page.at(1)).toMatchObject({
    state: 'delayed',
    dead: { known: { ageMs: 40_000, old: true }, behind: ['b'] },
    done: { known: { old: false } },
  });
  page.hear('a', 2, { countsAgeMs: 30_000, types: [] });
  expect(page.at(2).services[0]?.counts).toMatchObject({ value: [WORK], ageMs: 2000 });
});

test('a total with an estimate in it is an estimate', () => {
  const page = watch('a');
  page.hear('b', 0, { types: [{ ...WORK, estimated: ['waiting'] }] });
  const { services, dead } = page.at(0);
  expect(totalOf(services, (it) => countOf(it, ['waiting'])).known?.estimated).toBe(true);
  expect(dead.known?.estimated).toBe(false);
});

test('a service that is down stays in the totals, which say that they are not whole', () => {
  const page = watch('a', 'b');
  page.hear('b', 2, new ApiError('unavailable', 502));
  page.hear('b', 4, new ApiError('unavailable', 502));
  expect(page.at(5)).toMatchObject({
    outages: [{ part: 'service', services: ['b'], since: 2000, holdsUp: { ageMs: 5000 } }],
    dead: { known: { value: 4, old: true }, behind: ['b'] },
  });
  page.hear('b', 6);
  expect(page.at(6)).toMatchObject({ state: 'live', outages: [] });
});

test('Postgres being down ages what comes from it, for the services that say so', () => {
  const page = watch('a', 'b');
  const types = [{ ...WORK, rate: 0 }];
  page.hear('a', 2, {
    down: { postgres: 'refused' },
    countsAgeMs: 2000,
    types,
    problems: ['leases: refused'],
  });
  expect(page.at(3)).toMatchObject({
    outages: [{ part: 'postgres', services: ['a'], causes: ['refused'] }],
    problems: [],
    done: { known: { value: 10, ageMs: 3000, old: true }, behind: ['a'] },
    lag: { known: { old: false } },
  });
});

test('Kafka being down ages the lag alone, and a lag that was never measured is no zero', () => {
  const outage = {
    down: { kafka: 'refused' },
    consumes: [{ topic: 'orders', rate: 0, lag: null }],
  };
  const page = watch('a');
  page.hear('a', 2, outage);
  page.hear('b', 2, outage);
  expect(page.at(2)).toMatchObject({
    outages: [{ part: 'kafka', services: ['a', 'b'] }],
    lag: { known: { value: 7, old: true }, lacks: ['b'] },
    dead: { known: { old: false }, lacks: [] },
  });
});

test("a service's silence is blamed on it only if the gateway answered meanwhile", () => {
  const page = watch('a', 'b');
  page.hear('a', 7, silence, 1);
  expect(page.at(7)).toMatchObject({ state: 'delayed', outages: [] });
  page.gateway(8, silence);
  expect(page.at(8).outages).toMatchObject([{ part: 'gateway' }]);
  page.gateway(9);
  expect(page.at(9).outages).toEqual([]);
  page.gateway(12);
  page.hear('a', 16, silence, 10);
  expect(page.at(16).outages).toMatchObject([{ part: 'service', services: ['a'] }]);
});

test.each([
  ['token', new ApiError('The token has expired', 401)],
  ['keys', new ApiError('the key server is not answering', 503)],
])("trouble with the %s is the services' own only once the gateway has none", (part, error) => {
  const page = watch('a', 'b');
  page.hear('a', 1, error);
  page.hear('b', 1, error);
  expect(page.at(1)).toMatchObject({ state: 'delayed', outages: [] });
  page.gateway(2);
  page.hear('a', 3, error);
  expect(page.at(3).outages).toMatchObject([{ part, services: ['a', 'b'] }]);
});

test('a chart runs up to now, with gaps where nothing was counted', () => {
  const point = (time, countsAgeMs) => ({
    time,
    rate: 1,
    waiting: 3,
    oldestSeconds: 0,
    countsAgeMs,
  });
  const page = watch();
  page.hear('a', 0, { time: 106_000, history: [point(100, 0), point(104, 0), point(106, 20_000)] });
  expect(seriesOf(page.at(2).services, 'waiting', 2000)).toEqual([
    [100, 102, 104, 106, 108],
    [3, null, 3, null, null],
    [null, null, null, null, null],
  ]);
});
