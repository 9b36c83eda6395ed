import { setTimeout as sleep } from 'node:timers/promises';
import type { Span } from './delays.js';
import type { Fault } from './faults.js';
import type { Step } from './plan.js';
import { Random } from './random.js';
import { clock } from './report.js';
import type { System } from './system.js';

/** How long Kafka may go on refusing the last messages, once every fault is over. */
const LAST_SEND_MS = 120_000;

/** Carries a plan of faults out. Its seconds count from the moment when the system was healthy. */
export class Timeline<L = unknown> {
  readonly setUpSeconds = process.uptime();
  readonly faults: (Step & Span)[] = [];

  constructor(private readonly system: System<L>) {}

  now() {
    return process.uptime() - this.setUpSeconds;
  }

  sleepUntil(second: number) {
    return sleep(Math.max(0, second - this.now()) * 1000);
  }

  /** Notes a fault, which lasts until `inject` resolves. */
  async during<T>(kind: string, inject: () => Promise<T>) {
    const fault = { kind, at: Math.round(this.now()), from: Date.now(), to: Infinity };
    this.faults.push(fault);
    console.log(`${clock(new Date())} ${this.now().toFixed(0).padStart(4)} s  ${kind}`);
    const result = await inject();
    fault.to = Date.now();
    return result;
  }

  async inject(faults: Record<string, Fault<L>>, plan: Step[][], seed: number) {
    const from = this.now();
    await Promise.all(
      plan.map(async (steps, track) => {
        const random = new Random(seed, `victims ${track}`);
        for (const { kind, at } of steps) {
          await this.sleepUntil(from + at);
          await this.during(kind, () => faults[kind]!.inject(this.system, random));
          await sleep((faults[kind]!.rest ?? 0) * 1000);
        }
      }),
    );
  }

  /** After the faults: keeps the instances awake, and waits for the load's last send. */
  async settle(sending: Promise<void>) {
    // An instance can find a commit to freeze in just as it is told not to.
    setInterval(() => this.instances().forEach((instance) => instance.thaw()), 1000).unref();
    if (!(await Promise.race([sending.then(() => true), sleep(LAST_SEND_MS, false)]))) {
      throw new Error('Kafka did not come back to take the last messages');
    }
  }

  crashes() {
    return this.instances().flatMap((instance) => instance.crashes);
  }

  private instances() {
    const { instances, spares } = this.system;
    return [...Object.values(instances).flat(), ...Object.values(spares)];
  }
}
