import { defineTopic } from '@app/platform/topic';
import { z } from 'zod';
import { coordinates, messageTime } from './fields.js';

const schema = z.object({ transportId: z.uuid(), ...coordinates, recordedAt: messageTime });

export type PositionMessage = z.output<typeof schema>;

/**
 * Points matched to a transport, in the order they were received, late ones included. A point comes
 * again, with another transport, if it turns out to belong to that.
 */
export const Positions = defineTopic('positions', {
  schema,
  key: (position) => position.transportId,
});
