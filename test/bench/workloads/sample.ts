// The whole sample: a point goes through telemetry and eta, and comes to transports as an ETA.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Lab, waitFor } from '../harness/lab.js';
import { median, type Row } from '../harness/race.js';
import { perSecond } from './queues.js';
import { ask, prepareSample } from './sample-stack.js';

const POINTS_PER_VEHICLE = 100;
const PLAN = 'mutation ($input: PlanTransportInput!) { planTransport(input: $input) { id } }';
const POINTS_IN_ORDER = `
  SELECT count(*)::integer FROM (
    SELECT transport_id, serial, lag(serial) OVER (PARTITION BY vehicle_id ORDER BY recorded_at)
    FROM position
  ) AS point WHERE transport_id IS NOT NULL AND serial > coalesce(lag, 0)`;

async function track(lab: Lab) {
  const sample = await prepareSample(lab);
  const { transports, telemetry, gateway } = await sample.startAll();
  const vehicles = Array.from({ length: lab.scaled(200, 2) }, (_, n) => `truck-${n}`);
  const plannedAt = new Date().toISOString();
  const stops = [58, 57].map((lat) => ({ name: `Stop ${lat}`, lat, lon: 24, plannedAt }));
  for (const vehicleId of vehicles) {
    await ask(gateway.url, PLAN, { input: { reference: vehicleId, vehicleId, stops } });
  }

  // The vehicles stand still, so a point that is recorded n seconds later moves the ETA as much.
  const origin = Math.floor(Date.now() / 1000) - 3600;
  const point = (vehicleId: string, second: number) => {
    const recordedAt = new Date((origin + second) * 1000);
    return { key: vehicleId, value: JSON.stringify({ vehicleId, lat: 59, lon: 24, recordedAt }) };
  };
  const ETAS = '(SELECT extract(epoch FROM eta)::float8 AS eta FROM visit WHERE index = 1) AS etas';
  const etasFrom = (time: number) =>
    transports.db.value(`SELECT count(*)::integer FROM ${ETAS} WHERE eta >= $1`, [time]);
  await lab.topics.send(
    sample.gpsTopic,
    vehicles.map((vehicle) => point(vehicle, 0)),
  );
  await waitFor('the first ETAs', async () => (await etasFrom(0)) === vehicles.length, 50);
  const firstEta = await transports.db.value(`SELECT min(eta) FROM ${ETAS}`);

  /** The times until Kafka has the points, and until the last one's ETA is stored for each. */
  async function report(reporting: string[], from: number, to: number, pollMs: number) {
    const seconds = Array.from({ length: to - from + 1 }, (_, at) => from + at);
    const points = seconds.flatMap((second) => reporting.map((vehicle) => point(vehicle, second)));
    const startedAt = performance.now();
    await lab.topics.send(sample.gpsTopic, points);
    const sentMs = performance.now() - startedAt;
    const isDone = async () => (await etasFrom(firstEta + to)) === reporting.length;
    await waitFor('the ETAs', isDone, pollMs);
    return { points: points.length, sentMs, doneMs: performance.now() - startedAt };
  }

  const flood = await report(vehicles, 1, POINTS_PER_VEHICLE, 25);
  const singles: (typeof flood)[] = [];
  for (let n = 1; n <= lab.scaled(30, 5); n++) {
    await sleep(30);
    const second = POINTS_PER_VEHICLE + n;
    singles.push(await report(vehicles.slice(0, 1), second, second, 2));
  }
  const total = vehicles.length + flood.points + singles.length;
  assert.equal(await telemetry.db.value(POINTS_IN_ORDER), total, 'Points matched in order');
  return {
    rate: perSecond(flood.points, 0, flood.doneMs),
    kafkaRate: perSecond(flood.points, 0, flood.sentMs),
    delay: median(singles.map(({ doneMs }) => doneMs)),
    kafkaDelay: median(singles.map(({ sentMs }) => sentMs)),
  };
}

/** The share of a core that the busiest of the four apps takes when there is nothing to do. */
async function idle(lab: Lab) {
  const apps = Object.values(await (await prepareSample(lab)).startAll());
  const cpuMs = () => Promise.all(apps.map(async (app) => (await app.process.call('usage')).cpuMs));
  // V8 goes on compiling and collecting for a while after the boot.
  await sleep(lab.scaled(10_000, 1000));
  const [before, startedAt] = [await cpuMs(), performance.now()];
  await sleep(lab.scaled(15_000, 2000));
  const most = Math.max(...(await cpuMs()).map((ms, at) => ms - before[at]));
  return (100 * most) / (performance.now() - startedAt);
}

const tracking = (name: string, unit: string, ours: string, floor: string): Row => ({
  name,
  unit,
  waybill: { name: 'the sample', run: track, figure: ours },
  baseline: [{ name: 'the send to Kafka alone', run: track, figure: floor }],
});

export const sample: Row[] = [
  tracking('sample-points', 'points/s', 'rate', 'kafkaRate'),
  tracking('sample-eta-delay', 'ms', 'delay', 'kafkaDelay'),
  {
    name: 'idle-cpu',
    unit: '% of a core',
    target: 1,
    once: true,
    waybill: { name: 'the sample', run: idle },
    baseline: 3,
  },
];
