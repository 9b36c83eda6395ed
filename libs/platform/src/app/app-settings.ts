import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { LOG_LEVELS } from '../observability/logger.js';
import { TRACING } from '../observability/tracing-settings.js';
import { defineSettings, duration } from '../settings/define-settings.js';
import { toMillis } from '../util/duration.js';

const SHUTDOWN_TIMEOUT = '20s';

const port = z.coerce.number('expected a port number').int().min(0).max(65_535);

const metrics = {
  HOST: z.string().trim().default('127.0.0.1'),
  METRICS_PORT: port.min(1).optional(),
};

@Injectable()
export class MetricsSettings extends defineSettings(metrics) {}

/** Of a process that the library runs. An app that makes itself is asked for none of them. */
@Injectable()
export class AppSettings extends defineSettings(
  {
    ...metrics,
    PORT: port,
    // Common load balancers keep an idle connection for 60 s.
    KEEP_ALIVE_TIMEOUT: duration('65s'),
    LOG_LEVEL: z.enum(LOG_LEVELS).default('info'),
    LOG_FORMAT: z.enum(['json', 'pretty']).default(process.stdout.isTTY ? 'pretty' : 'json'),
    SHUTDOWN_TIMEOUT: duration(SHUTDOWN_TIMEOUT),
    ...TRACING,
  },
  ({ PORT, METRICS_PORT }) =>
    PORT === METRICS_PORT ? ['METRICS_PORT must differ from PORT, or be left unset'] : [],
) {}

/**
 * How long running jobs may go on at a shutdown. The rest is for connections, leases and hooks. An
 * app that makes itself has no `settings`, and only `wantedMs` can tell how long it has.
 */
export function workersTimeMs(settings: AppSettings | undefined, wantedMs?: number): number {
  const allMs = settings?.SHUTDOWN_TIMEOUT ?? toMillis(SHUTDOWN_TIMEOUT);
  const mostMs = allMs - Math.min(4000, allMs / 3);
  return settings ? Math.min(wantedMs ?? mostMs, mostMs) : (wantedMs ?? mostMs);
}
