import { defineRecurringJob } from '@app/platform/jobs';

export const PruneUnmatched = defineRecurringJob('telemetry.prune', {
  cron: '0 * * * *',
  // The next run deletes whatever this one missed.
  policy: { timeout: '5m', attempts: 3, whenExhausted: 'skip' },
});
