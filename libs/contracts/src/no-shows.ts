import { defineTopic } from '@app/platform/topic';
import { z } from 'zod';

const schema = z.object({ transportId: z.uuid() });

export type NoShowMessage = z.output<typeof schema>;

/** The answer to `overdue`, if no point has come from the transport's first stop. */
export const NoShows = defineTopic('no-shows', {
  schema,
  key: (noShow) => noShow.transportId,
  partitions: 4,
});
