import { defineTopic } from '@app/platform/topic';
import { z } from 'zod';
import { coordinates, messageTime, vehicleId } from './fields.js';

const schema = z.object({ vehicleId, ...coordinates, recordedAt: messageTime });

export type GpsMessage = z.output<typeof schema>;

/**
 * Points as devices send them: they know their vehicle, and nothing of transports. Under another key
 * than their vehicle, they may overtake each other.
 */
export const Gps = defineTopic('gps', { schema, key: (point) => point.vehicleId });
