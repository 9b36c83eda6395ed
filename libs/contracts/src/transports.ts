import { defineTopic, isoDate } from '@app/platform/topic';
import { z } from 'zod';
import { coordinates, label, messageTime, vehicleId } from './fields.js';

export enum TransportStatus {
  PLANNED = 'PLANNED',
  IN_TRANSIT = 'IN_TRANSIT',
  COMPLETED = 'COMPLETED',
  CANCELLED = 'CANCELLED',
}

/** For `registerEnumType`, in each service whose GraphQL schema has the status. */
export const TRANSPORT_STATUS_TYPE = {
  name: 'TransportStatus',
  description: 'How far a transport has come.',
  valuesMap: {
    PLANNED: { description: 'The vehicle has not reached the first stop.' },
    IN_TRANSIT: { description: 'The vehicle has reached the first stop, and not the last.' },
    COMPLETED: { description: 'The vehicle has reached the last stop. This is final.' },
    CANCELLED: {
      description:
        'It was called off before the last stop, or did not start in time. This is final.',
    },
  },
};

/** A vehicle is at a stop when it is no further from it than this. */
export const STOP_RADIUS_METRES = 500;

const schema = z.object({
  id: z.uuid(),
  reference: label,
  vehicleId,
  status: z.enum(TransportStatus),
  stops: z.array(z.object({ name: label, ...coordinates, plannedAt: messageTime })).min(2),
  createdAt: isoDate,
  /** The arrival at the last stop, or the moment of cancelling. */
  finishedAt: isoDate.nullable(),
});

export type TransportMessage = z.output<typeof schema>;

/** The whole transport, when it is planned and whenever its status changes. */
export const Transports = defineTopic('transports', { schema, key: (transport) => transport.id });

/** A transport that should have started long ago, and seems not to have. */
export const Overdue = defineTopic('overdue', {
  schema,
  key: (transport) => transport.id,
  partitions: 4,
});
