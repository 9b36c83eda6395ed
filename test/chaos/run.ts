import { setTimeout as sleep } from 'node:timers/promises';
import { FAULTS } from './faults.js';
import { measureHandovers } from './handover.js';
import { check, drain, slowestMessage } from './outcome.js';
import { planFaults, type Step } from './plan.js';
import { Random } from './random.js';
import { clock } from './report.js';
import { SABOTAGE } from './sabotage.js';
import { SERVICES, startSystem } from './system.js';

export interface RunOptions {
  seed: number;
  seconds: number;
  faults?: string[];
  sabotage?: keyof typeof SABOTAGE;
}

export type Run = Awaited<ReturnType<typeof run>>;

/** The part of a run that is set aside for timing handovers, if the run is half as long again. */
const HANDOVER_SECONDS = 80;
/** How long Kafka may go on refusing the last messages, once every fault is over. */
const LAST_SEND_MS = 120_000;

export async function run({ seed, seconds, faults, sabotage }: RunOptions, directory: string) {
  const system = await startSystem(directory, seed);
  const removal = sabotage && SABOTAGE[sabotage];
  if (removal) for (const service of SERVICES) await system.query(service, removal.sql);
  const only = faults ?? removal?.faults;

  const setUpSeconds = process.uptime();
  const now = () => process.uptime() - setUpSeconds;
  const sleepUntil = (second: number) => sleep(Math.max(0, second - now()) * 1000);
  const timeline: Step[] = [];
  const onFault = (kind: string) => {
    timeline.push({ kind, at: Math.round(now()) });
    console.log(`${clock(new Date())} ${now().toFixed(0).padStart(4)} s  ${kind}`);
  };
  const sending = system.load.run().then(() => true);

  const measures = !only && seconds >= 1.5 * HANDOVER_SECONDS;
  const handover = measures
    ? await measureHandovers(system, new Random(seed, 'handover'), onFault)
    : undefined;

  const plannedFrom = now();
  const plan = planFaults(seed, seconds - (measures ? HANDOVER_SECONDS : 0), only);
  await Promise.all(
    plan.map(async (steps, track) => {
      const random = new Random(seed, `victims ${track}`);
      for (const { kind, at } of steps) {
        await sleepUntil(plannedFrom + at);
        onFault(kind);
        await FAULTS[kind]!.inject(system, random);
      }
    }),
  );
  // A slow machine gets the same faults, and the load goes on until they are over.
  await sleepUntil(seconds);
  system.load.stop();
  const loadSeconds = now();

  // An instance can find a commit to freeze in just as it is told not to.
  const replicas = SERVICES.flatMap((service) => system.replicas[service]);
  setInterval(() => replicas.forEach((replica) => replica.thaw()), 1000).unref();
  if (!(await Promise.race([sending, sleep(LAST_SEND_MS, false)]))) {
    throw new Error('Kafka did not come back to take the last messages');
  }
  await drain(system);
  const drainSeconds = now() - loadSeconds;

  return {
    sent: system.load.acknowledged.length,
    findings: await check(system),
    crashes: replicas.flatMap((replica) => replica.crashes),
    wrongs: system.wrongs,
    timeline,
    handover,
    slowest: await slowestMessage(system),
    setUpSeconds: Math.round(setUpSeconds),
    loadSeconds: Math.round(loadSeconds),
    drainSeconds: Math.round(drainSeconds),
  };
}
