import { defineTopic, isoDate } from '@app/platform/topic';
import { z } from 'zod';
import { coordinates, label, messageTime, vehicleId } from './fields.js';

export enum TransportStatus {
  PLANNED = 'PLANNED',
  IN_TRANSIT = 'IN_TRANSIT',
  COMPLETED = 'COMPLETED',
  CANCELLED = 'CANCELLED',
}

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
