// A contestant is a process that boots, and then does what the harness asks over IPC.
import { Session } from 'node:inspector/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { chunksOf, type Job, Ledger, now, type Plan } from '../work.js';

export const settings = JSON.parse(process.argv[2] ?? '{}');
export const databaseUrl = process.env.DATABASE_URL as string;

const ledger = new Ledger();
let lastStartedAt = 0;

/** The first step of every handler. */
export function record(job: Job) {
  if (job.fault) throw new Error('This group always fails');
  if (settings.timeStarts) lastStartedAt = now();
  ledger.record(job);
}

export const hasRecorded = (job: Job) => ledger.has(job);

/** Tells whether the job was a slow one, which does nothing but wait. */
export const wasSlow = (job: Job) => job.fault === 'slow' && sleep(1000, true);

interface Contestant {
  /** Commits the jobs. It works before `start`. */
  enqueue?(jobs: Job[]): Promise<unknown>;
  /** What comes before the clock starts: joining consumer groups. */
  join?(): unknown;
  start(): unknown;
  [command: string]: ((...args: any[]) => unknown) | undefined;
}

export function compete(contestant: Contestant) {
  const inspector = new Session();
  const commands: Contestant = {
    join: () => undefined,
    ...contestant,
    /** Returns the time of the last commit. */
    async add(plan: Plan) {
      for (const jobs of chunksOf(plan)) await contestant.enqueue?.(jobs);
      return now();
    },
    progress: () => ({ count: ledger.count, problem: ledger.problem, lastStartedAt }),
    usage() {
      const { user, system } = process.cpuUsage();
      return { megabytes: process.memoryUsage.rss() / 1e6, cpuMs: (user + system) / 1000 };
    },
    peakMegabytes: () => (process.resourceUsage().maxRSS * 1024) / 1e6,
    async startProfile() {
      inspector.connect();
      await inspector.post('Profiler.enable');
      await inspector.post('Profiler.start');
    },
    stopProfile: async () => (await inspector.post('Profiler.stop')).profile,
  };
  // A command that throws ends the process, and the harness shows its output.
  process.on('message', async ({ id, command, argument }: any) => {
    process.send?.({ id, result: await commands[command]!(argument) });
  });
  process.send?.({ id: 0 });
}

process.on('disconnect', () => process.exit(1));
