import type { Cron } from 'croner';
import { z } from 'zod';
import { isoDate } from '../topic/iso-date.js';
import { describeError } from '../util/errors.js';
import { JsonCodec } from '../util/json-codec.js';
import { checkOptionNames } from '../util/option-names.js';
import { DEFAULT_QUEUE, type Tenant } from './job.js';
import type { Policy } from './policy.js';
import { scheduleOf } from './schedule.js';

/** What `defineJob` takes. */
export interface JobOptions<T> {
  /** Checks the payload when the job is enqueued, and again before each attempt. */
  schema: z.ZodType<T>;
  /** Gives a payload's group. Jobs of one queue and group run one at a time, in order. */
  group: (payload: T) => string;
  /**
   * Gives a payload's tenant. The tenants that have work take turns, however many groups each has.
   *
   * @example
   * fairBy: (mail) => mail.tenant
   */
  fairBy?: (payload: T) => Tenant;
  /** The namespace of its groups. Default `default`, which message handlers share. */
  queue?: string;
  /** How often a job is tried, how long it may take, and how many run at once. */
  policy?: Policy;
  /**
   * The names that the type has had. Jobs that were stored under them run as this type.
   *
   * @example
   * defineJob('invoice.send', { formerNames: ['send-invoice'], schema, group });
   */
  formerNames?: string[];
  /**
   * The schema of what `job.checkpoint` stores, for a job that commits its work in parts.
   *
   * @example
   * cursor: z.int()
   */
  cursor?: z.ZodType;
}

/** A job type, as `defineJob` returns it. Pass it to `Jobs.enqueue` and to `@OnJob`. */
export interface JobDefinition<T = unknown> {
  /** The name under which its jobs are stored. */
  readonly type: string;
  /** The namespace of its groups. */
  readonly queue: string;
  /** The policy without the defaults that hold for every job. */
  readonly policy: Policy;
  /** Checks a payload, and turns it into JSON and back. */
  readonly codec: JsonCodec<T>;
  /** The schema of its cursor, if it takes checkpoints. */
  readonly cursor?: z.ZodType;
  /** Earlier names, whose stored jobs run as this type. */
  readonly formerNames?: readonly string[];
  /** When it ticks, if it is a recurring job. */
  readonly schedule?: Cron;
  /** Gives the group of the job that has this payload. */
  group(payload: T): string;
  /** Gives its tenant. */
  fairBy?(payload: T): Tenant;
}

/**
 * Defines a type of job. Its name is 1 to 100 letters, digits, `.`, `_` or `-`.
 *
 * @example
 * const Remind = defineJob('order.remind', {
 *   schema: z.object({ orderId: z.uuid() }),
 *   group: (job) => job.orderId,
 *   policy: { attempts: 5 },
 * });
 */
export function defineJob<T>(type: string, options: JobOptions<T>): JobDefinition<T> {
  const names = ['schema', 'group', 'fairBy', 'queue', 'policy', 'formerNames', 'cursor'] as const;
  checkOptionNames(`Job "${type}"`, options, names);
  const { schema, group, fairBy, queue = DEFAULT_QUEUE, policy = {}, formerNames = [] } = options;
  return {
    type: checkName('Job type', type),
    queue: checkName('Queue', queue),
    formerNames: formerNames.map((name) => checkName('Former name', name)),
    policy,
    cursor: options.cursor,
    group,
    fairBy: checkFairBy(`job "${type}"`, fairBy),
    codec: new JsonCodec(`payload for job "${type}"`, schema),
  };
}

/** The payload of a recurring job. */
export interface Tick {
  /** When the run was due. After missed ticks, it is the first of them. */
  tick: Date;
}

/** What `defineRecurringJob` takes. */
export interface RecurringJobOptions {
  /** Five fields, or six with seconds at the front. */
  cron: string;
  /**
   * The zone in which `cron` is read, such as `Europe/Tallinn`. Default UTC. A time of day that the
   * clocks skip runs when they have changed, and one that they repeat runs the first time only.
   */
  timeZone?: string;
  /** Here `keep` defaults to `'latest'`, and `whenExhausted` to `'skip'`. */
  policy?: Policy;
  /** The names that the type has had, so that it goes on from its last tick. */
  formerNames?: string[];
  /** The schema of what `job.checkpoint` stores. Each tick's job starts with none. */
  cursor?: z.ZodType;
}

/**
 * A job that one of the service's instances runs at each tick of a cron pattern.
 *
 * @example
 * const Report = defineRecurringJob('report', { cron: '0 6 * * *', timeZone: 'Europe/Tallinn' });
 */
export function defineRecurringJob(
  type: string,
  options: RecurringJobOptions,
): JobDefinition<Tick> {
  checkOptionNames(`Job "${type}"`, options, [
    'cron',
    'timeZone',
    'policy',
    'formerNames',
    'cursor',
  ]);
  const { cron, timeZone = 'UTC', policy, formerNames, cursor } = options;
  const definition = defineJob(type, {
    schema: z.object({ tick: isoDate }),
    group: () => type,
    queue: 'recurring',
    formerNames,
    cursor,
    // Ticks must neither pile up behind a slow run nor stop for good after a failed one.
    policy: { keep: 'latest', whenExhausted: 'skip', ...policy },
  });
  const zone = checkZone(type, timeZone);
  try {
    return { ...definition, schedule: scheduleOf(cron, zone) };
  } catch (cause) {
    const problem = `Job "${type}" has an invalid cron pattern, "${cron}"`;
    throw new TypeError(`${problem}. ${describeError(cause)}`, { cause });
  }
}

function checkZone(type: string, timeZone: string): string {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch (cause) {
    const advice = 'Use an IANA name such as "Europe/Tallinn"';
    throw new TypeError(`Job "${type}" has an unknown time zone, "${timeZone}". ${advice}`, {
      cause,
    });
  }
}

export function checkFairBy<FairBy>(owner: string, fairBy: FairBy): FairBy {
  if (fairBy === undefined || typeof fairBy === 'function') return fairBy;
  throw new TypeError(`The "fairBy" of ${owner} must be a function, as in (it) => it.tenant`);
}

/** Names with a colon are left for the library's own types and queues. */
export function checkName(kind: string, name: string): string {
  if (/^[\w.-]{1,100}$/.test(name)) return name;
  throw new TypeError(`${kind} "${name}" must be 1 to 100 letters, digits, ".", "_" or "-"`);
}
