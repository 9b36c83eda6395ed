import { defineJob } from '@app/platform/jobs';
import { z } from 'zod';

const schema = z.object({ transportId: z.uuid() });

export type RefreshEtaPayload = z.output<typeof schema>;
export type CheckSilencePayload = z.output<typeof schema>;

/**
 * While routing fails, the transport keeps its last ETA, and its arrivals are still recorded. The
 * rate suits a routing server of your own, so lower it for a shared one.
 */
export const RefreshEta = defineJob('eta.refresh', {
  schema,
  group: (job) => job.transportId,
  // Its own queue, so that a stuck routing call never holds the transport's positions.
  queue: 'routing',
  policy: {
    keep: 'latest',
    timeout: '5s',
    rateLimit: { jobs: 200, per: '1s' },
    attempts: 10,
    backoff: { initial: '1s', max: '1m' },
    // A missed ETA needs no operator: the next position asks again.
    whenExhausted: 'skip',
  },
});

/** A timer, keyed by transport. */
export const CheckSilence = defineJob('eta.check-silence', {
  schema,
  group: (job) => job.transportId,
  // Its own queue, so that it waits for no routing call and holds up no position.
  queue: 'timers',
});
