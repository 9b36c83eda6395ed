import { defineJob } from '@app/platform/jobs';
import { z } from 'zod';

const schema = z.object({ transportId: z.uuid() });

export type CancelUnstartedPayload = z.output<typeof schema>;

/** A timer, keyed by transport. */
export const CancelUnstarted = defineJob('transports.cancel-unstarted', {
  schema,
  group: (job) => job.transportId,
  // Its own queue, so that it never holds up the transport's progress.
  queue: 'timers',
});
