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
});

export type ProgressMessage = z.output<typeof schema>;

/** How far a transport has come, whenever an arrival, a departure or an ETA changes. */
export const Progress = defineTopic('progress', {
  schema,
  key: (progress) => progress.transportId,
});
