import type { Duration } from '../../util/duration.js';
import { checkName } from '../define-job.js';
import { checkRate } from '../policy.js';

/** At most `jobs` jobs start in any stretch of `per`, at an even pace. */
export interface Rate {
  /** Each job of a batch counts, and so does each attempt. */
  jobs: number;
  /** As in `1s`. */
  per: Duration;
}

/** A rate, as `defineLimit` returns it. Give it to job types as `policy.limit`. */
export interface Limit extends Readonly<Rate> {
  /** Types that name it share one rate, over all instances of the service. */
  readonly name: string;
}

/**
 * Defines one rate for several job types to share. What one of them does not use, another may.
 *
 * @example
 * const MailApi = defineLimit('mail-api', { jobs: 20, per: '1s' });
 * defineJob('mail.reset', { schema, group, policy: { limit: MailApi, priority: 1 } });
 */
export function defineLimit(name: string, rate: Rate): Limit {
  checkRate(checkName('Limit', name), rate);
  return { name, jobs: rate.jobs, per: rate.per };
}
