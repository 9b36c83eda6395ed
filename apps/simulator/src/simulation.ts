import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Api, TransportView } from './api.js';
import { type Check, checkCompleted, checkUnderway } from './checks.js';
import { createFleet, type FleetJourney, type FleetOptions } from './fleet.js';

const PLANS_AT_ONCE = 8;
const POLL_MS = 250;
const PROGRESS_LINES = 10;
const PROBLEMS_LISTED = 5;

export interface SimulationOptions extends FleetOptions {
  /** Seconds to wait for one more transport to come right, before calling the rest wrong. */
  patience: number;
}

/** Plans a fleet, drives it and checks what the API then says. Throws if that is wrong. */
export class Simulation {
  private readonly fleet: FleetJourney[];

  constructor(
    private readonly api: Api,
    private readonly options: SimulationOptions,
  ) {
    this.fleet = createFleet(options);
  }

  async run(): Promise<void> {
    const { api, fleet } = this;
    await pLimit(PLANS_AT_ONCE).map(fleet, ({ plan }) => api.plan(plan));
    console.log(`Planned ${fleet.length} transports`);

    const faulty = fleet.filter((journey) => journey.routingFails);
    if (faulty[0]?.points[0]) {
      // Loaded only here, since the Kafka client is slow to load and nothing else needs it.
      const { sendBadMessages } = await import('./bad-messages.js');
      console.log(`Routing will fail for ${faulty.length} of them`);
      console.log(`Sent ${await sendBadMessages(faulty[0].points[0])} bad messages to gps`);
    }

    await this.drive();
    const underway = await this.waitUntil(checkUnderway);
    const withEta = [...underway.values()].filter((view) => view.eta).length;
    console.log(`All are in transit, ${withEta} with an ETA`);

    await api.report(fleet.flatMap(({ points }) => points.slice(-1)));
    await this.waitUntil(checkCompleted);
    console.log('All are completed, with every point counted and every stop timed right');

    if (faulty.some(({ plan }) => underway.get(plan.reference)?.eta)) {
      throw new Error(
        'Routing did not fail, because eta is not using the stand-in routing server. ' +
          'Run --faults against "npm start", started with ROUTING_URL unset.',
      );
    }
  }

  /** Sends every point but the last, spread over the given seconds. */
  private async drive(): Promise<void> {
    const steps = (this.fleet[0]?.points.length ?? 0) - 1;
    const started = Date.now();
    for (let step = 1; step <= steps; step++) {
      await this.api.report(this.fleet.flatMap(({ points }) => points.slice(step - 1, step)));
      if (step % Math.ceil(steps / PROGRESS_LINES) === 0 || step === steps) {
        const percent = String(Math.round((100 * step) / steps)).padStart(3);
        console.log(`Driving ${percent}%  ${step * this.fleet.length} points sent`);
      }
      await sleep(Math.max(0, started + (this.options.seconds * 1000 * step) / steps - Date.now()));
    }
  }

  private async waitUntil(check: Check): Promise<Map<string, TransportView>> {
    let fewest = Infinity;
    let deadline = Infinity;
    for (;;) {
      const views = await this.readFleet();
      const problems = this.fleet.flatMap((journey) => {
        const view = views.get(journey.plan.reference);
        const problem = view ? check(journey, view) : 'it is not listed';
        return problem ? `${journey.plan.reference}: ${problem}` : [];
      });
      if (problems.length === 0) return views;

      if (problems.length < fewest) {
        fewest = problems.length;
        deadline = Date.now() + this.options.patience * 1000;
      } else if (Date.now() > deadline) {
        const heading = `${problems.length} of ${this.fleet.length} transports are wrong:`;
        throw new Error([heading, ...problems.slice(0, PROBLEMS_LISTED)].join('\n  '));
      }
      await sleep(POLL_MS);
    }
  }

  private async readFleet(): Promise<Map<string, TransportView>> {
    const references = new Set(this.fleet.map(({ plan }) => plan.reference));
    const views = new Map<string, TransportView>();
    for await (const view of this.api.transports()) {
      if (references.has(view.reference)) views.set(view.reference, view);
      if (views.size === references.size) break;
    }
    return views;
  }
}
