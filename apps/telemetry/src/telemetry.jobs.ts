import { type TransportMessage, Transports } from '@app/contracts';
import { defineJob, defineRecurringJob } from '@app/platform/jobs';

/** Grouped by vehicle, so that a transport's history leads to its vehicle even if no point does. */
export const Assign = defineJob<TransportMessage>('telemetry.assign', {
  schema: Transports.codec.schema,
  group: (transport) => transport.vehicleId,
  // Its own queue, so that it waits for no backlog of points.
  queue: 'plans',
});

export const PruneUnmatched = defineRecurringJob('telemetry.prune', {
  cron: '0 * * * *',
  // The next run deletes whatever this one missed.
  policy: { timeout: '5m', attempts: 3, whenExhausted: 'skip' },
});
