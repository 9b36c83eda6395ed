import { defineTopic, isoDate } from '@app/platform/topic';
import { z } from 'zod';

export const stopProgress = z.object({
  arrivedAt: isoDate.nullable(),
  departedAt: isoDate.nullable(),
  eta: isoDate.nullable(),
});

const schema = z.object({
  transportId: z.uuid(),
  /** Rises with each message, so that a reader can tell a replayed one from news. */
  revision: z.int32().positive(),
  /** One for each stop of the plan, in its order. */
  stops: z.array(stopProgress).min(2),
  /** True while the vehicle has sent nothing for too long, and otherwise left out. */
  silent: z.boolean().optional(),
});

export type ProgressMessage = z.output<typeof schema>;

/** How far a transport has come, whenever an arrival, a departure, an ETA or its silence changes. */
export const Progress = defineTopic('progress', {
  schema,
  key: (progress) => progress.transportId,
});
