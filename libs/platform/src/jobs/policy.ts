import { z } from 'zod';
import type { Backoff } from '../util/backoff.js';
import { isDuration, toMillis, type Duration } from '../util/duration.js';
import type { Limit, Rate } from './limits/define-limit.js';

/**
 * How often a job is tried, how long it may take, and how many run at once. Set it as `policy` in a
 * job's definition, or in the options of `@OnMessage`.
 *
 * @example
 * const policy: Policy = { attempts: 5, timeout: '10s', rateLimit: { jobs: 200, per: '1s' } };
 */
export interface Policy {
  /** Tries before `whenExhausted` applies. Default 10. May be `Infinity`. */
  attempts?: number;
  /** The wait doubles from `initial` (1s) up to `max` (5m), with jitter. */
  backoff?: { initial?: Duration; max?: Duration };
  /**
   * What follows the last attempt. With `block`, the default, the group waits for an operator. With
   * `skip`, the job becomes a dead letter and the group goes on.
   */
  whenExhausted?: 'block' | 'skip';
  /**
   * For a message that breaks its contract. With `block`, the default, its key waits until a release
   * can read it or an operator skips it. With `skip`, it becomes a dead letter and its key goes on.
   */
  whenInvalid?: 'block' | 'skip';
  /** How long one call of the handler may take. Default 30s. */
  timeout?: Duration;
  /** With `latest`, only the newest of a group's waiting jobs of this type runs. Default `all`. */
  keep?: 'all' | 'latest';
  /** Calls of the handler at once, in one instance. Default 100, or 4 for a batch handler. */
  concurrency?: number;
  /** A rate that the type shares with all others that name it, from `defineLimit`. */
  limit?: Limit;
  /** Among the types that share its `limit`, a higher one goes first. Default 0. */
  priority?: number;
  /** A limit that the type has to itself, over all instances. */
  rateLimit?: Rate;
  /** The largest batch for a batch handler. Default 500. */
  batch?: number;
  /**
   * With `shared`, jobs of different groups that wait for a connection run one after another in one
   * Postgres transaction, each behind a savepoint. That is much faster under load, but `now()`,
   * `SET LOCAL`, locks and deferred constraints then span those jobs. Default `own`.
   *
   * @example
   * policy: { commit: 'shared' }
   */
  commit?: 'own' | 'shared';
  /** With `false`, its jobs and the messages that they publish leave no entry in history. */
  history?: boolean;
}

export interface ResolvedLimit {
  /** None for a type's own `rateLimit`. */
  name?: string;
  jobs: number;
  perMs: number;
}

export interface ResolvedPolicy {
  attempts: number;
  backoff: Backoff;
  whenExhausted: 'block' | 'skip';
  whenInvalid: 'block' | 'skip';
  timeoutMs: number;
  keep: 'all' | 'latest';
  concurrency: number;
  limit: ResolvedLimit | undefined;
  priority: number;
  batch: number;
  commit: 'own' | 'shared';
  history: boolean;
}

const whole = z.int().positive();
const millis = z
  .string()
  .refine(isDuration, 'expected a duration such as 5s')
  .transform(toMillis)
  // setTimeout overflows soon after 24 days.
  .refine((value) => value > 0 && value <= toMillis('24d'), 'expected between 1ms and 24d');

const RateSchema = z.strictObject({ jobs: whole, per: millis });

const PolicySchema = z.strictObject({
  attempts: whole.or(z.literal(Infinity)).default(10),
  backoff: z
    .strictObject({ initial: millis.prefault('1s'), max: millis.prefault('5m') })
    .prefault({}),
  whenExhausted: z.enum(['block', 'skip']).default('block'),
  whenInvalid: z.enum(['block', 'skip']).default('block'),
  timeout: millis.prefault('30s'),
  keep: z.enum(['all', 'latest']).default('all'),
  concurrency: whole.optional(),
  limit: RateSchema.extend({ name: z.string('expected a limit from defineLimit') }).optional(),
  priority: z.int().optional(),
  rateLimit: RateSchema.optional(),
  batch: whole.optional(),
  commit: z.enum(['own', 'shared']).default('own'),
  history: z.boolean().default(true),
});

export function checkRate(limit: string, rate: Rate): void {
  const { error } = RateSchema.safeParse(rate);
  if (error) throw new TypeError(`The limit "${limit}" is invalid:\n${z.prettifyError(error)}`);
}

/** Checks a policy and fills in its defaults. `handler` is named in errors. */
export function resolvePolicy(handler: string, policy: Policy, batched: boolean): ResolvedPolicy {
  const result = PolicySchema.safeParse(policy);
  if (!result.success) {
    throw new TypeError(`The policy of ${handler} is invalid:\n${z.prettifyError(result.error)}`);
  }
  const { backoff, timeout, concurrency, limit, priority, rateLimit, batch, ...rest } = result.data;
  if (limit && rateLimit) {
    throw new TypeError(
      `The policy of ${handler} is invalid: it has a "limit" and a "rateLimit". Keep one.`,
    );
  }
  if (priority !== undefined && !limit) {
    throw new TypeError(
      `The policy of ${handler} is invalid: it has a "priority", which ranks the types that share a limit, but no "limit".`,
    );
  }
  const rate = limit ?? rateLimit;
  if (batch !== undefined && !batched) {
    throw new TypeError(
      `${handler} takes one payload, but its policy sets "batch". Use @OnJobBatch or @OnMessageBatch.`,
    );
  }
  if (rest.commit === 'shared' && batched) {
    throw new TypeError(`${handler} takes a batch, which has one commit already. Remove "commit".`);
  }
  return {
    ...rest,
    backoff: { initialMs: backoff.initial, maxMs: Math.max(backoff.initial, backoff.max) },
    timeoutMs: timeout,
    concurrency: concurrency ?? (batched ? 4 : 100),
    limit: rate && { name: limit?.name, jobs: rate.jobs, perMs: rate.per },
    priority: priority ?? 0,
    batch: batched ? (batch ?? 500) : 1,
  };
}
