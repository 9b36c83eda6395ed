import { describeError } from '../util/errors.js';
import { setProcessEnv, type TestService } from './test-service.js';

/** What `drain` takes. */
export interface DrainOptions {
  /** First makes delayed jobs, and jobs that wait for a retry, due now. */
  skipWaits?: boolean;
}

/** In a round each service has a turn, so this is how often a message may come back. */
const MAX_ROUNDS = 100;

/** Runs the services' jobs, and carries their messages, until all are quiet. */
export function drain(services: TestService[], { skipWaits = false }: DrainOptions): Promise<void> {
  return inTurns(services, async (turns) => {
    if (skipWaits) for (const { clock } of services) await clock.release({ all: true });
    await turns.settle();
  });
}

/** Moves all clocks together, from each time at which something is due to the next. */
export function advance(services: TestService[], millis: number): Promise<void> {
  const clocks = services.map(({ clock }) => clock);
  const now = (): number => Math.min(...clocks.map(({ stoppedAt }) => stoppedAt));
  const end = now() + Math.ceil(millis);
  return inTurns(services, async (turns) => {
    await turns.settle();
    while (now() < end) {
      await turns.moveTo(Math.min(end, ...(await Promise.all(clocks.map((it) => it.nextDue())))));
      await turns.settle();
    }
  });
}

async function inTurns(
  services: TestService[],
  work: (turns: Turns) => Promise<void>,
): Promise<void> {
  for (const { runner } of services) await runner.prepare();
  const turns = new Turns(services);
  try {
    await work(turns);
  } finally {
    await turns.end();
  }
  const problems: string[] = [];
  for (const { name, runner } of services) {
    for (const text of await runner.newProblems()) problems.push(name ? `${name}: ${text}` : text);
  }
  if (problems.length > 0) throw new Error(problems.join('\n'));
}

/**
 * One service runs at a time. So a test takes the same course on each run, and a round in which
 * none had work proves that all are quiet.
 */
class Turns {
  /** The service that had the last turn. Its executor runs on until another has work. */
  private current: TestService;
  private stop: (() => Promise<void>) | undefined;

  constructor(private readonly services: TestService[]) {
    this.current = services[0] as TestService;
  }

  async moveTo(time: number): Promise<void> {
    // Its recurring jobs start at once, and may call the others.
    const inOrder = [...this.services.filter((it) => it !== this.current), this.current];
    for (const { clock, databases } of inOrder) await databases.within(() => clock.moveTo(time));
  }

  async settle(): Promise<void> {
    await this.give(this.current, { evenIfIdle: true });
    if (this.services.length === 1 && this.current.topics.waiting.length === 0) return;
    for (let round = 1; ; round++) {
      const busy: string[] = [];
      for (const service of this.services) {
        const topics = service.topics.waiting.join(', ');
        if (await this.give(service))
          busy.push(`${service.name} ${topics ? `got ${topics}` : 'ran jobs'}`);
      }
      if (busy.length === 0) return;
      if (round < MAX_ROUNDS) continue;
      throw new Error(
        `The services are not quiet after ${MAX_ROUNDS} rounds of messages, so they seem to ` +
          `answer each other without end. In the last round, ${busy.join(', and ')}.`,
      );
    }
  }

  async end(): Promise<void> {
    const { stop } = this;
    this.stop = undefined;
    await stop?.();
  }

  /** Tells whether the service has had its turn. */
  private async give(service: TestService, { evenIfIdle = false } = {}): Promise<boolean> {
    const { name, clock, topics, runner, databases } = service;
    try {
      return await databases.within(async () => {
        const hasMessages = topics.waiting.length > 0;
        const hasTimers = await clock.release();
        await topics.read();
        // An executor that still runs may finish those before a look finds them.
        if (!(evenIfIdle || hasMessages || hasTimers || (await runner.hasWork()))) return false;
        await this.begin(service);
        await runner.finish();
        return true;
      });
    } catch (cause) {
      throw name ? new Error(`${name}: ${describeError(cause)}`, { cause }) : cause;
    }
  }

  private async begin(service: TestService): Promise<void> {
    if (this.stop && this.current === service) return;
    await this.end();
    // Another service may have given one of its settings another value.
    const before = service.name ? setProcessEnv(service.env) : {};
    this.current = service;
    this.stop = () => service.runner.stop().finally(() => setProcessEnv(before));
    service.runner.start();
  }
}
