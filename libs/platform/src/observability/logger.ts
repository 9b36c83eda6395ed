import { ConsoleLogger, type LogLevel } from '@nestjs/common';
import { trace } from '@opentelemetry/api';
import { AsyncLocalStorage } from 'node:async_hooks';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;

const SHOWN: Record<(typeof LOG_LEVELS)[number], LogLevel[]> = {
  debug: ['debug', 'log', 'warn', 'error', 'fatal'],
  info: ['log', 'warn', 'error', 'fatal'],
  warn: ['warn', 'error', 'fatal'],
  error: ['error', 'fatal'],
  silent: [],
};

// Nest narrates its boot, a line for each module and route.
const BOOT_NARRATORS = /^(Nest[A-Z]\w+|InstanceLoader|Route\w+|GraphQLModule)$/;

/** Fields that every log line gets while a job runs. */
export const logFields = new AsyncLocalStorage<Record<string, unknown>>();

/** Nest's own logger, with the trace and the job added to each line. */
export class AppLogger extends ConsoleLogger {
  constructor(level: (typeof LOG_LEVELS)[number], format: 'json' | 'pretty') {
    super({
      logLevels: SHOWN[level],
      json: format === 'json',
      compact: true,
      flattenParams: true,
      breakLength: Infinity,
    });
  }

  protected override printMessages(
    messages: unknown[],
    context = '',
    level: LogLevel = 'log',
    stream?: 'stdout' | 'stderr',
    stack?: unknown,
    params?: Record<string, unknown>,
  ): void {
    if (level === 'log' && BOOT_NARRATORS.test(context) && !this.isLevelEnabled('debug')) return;
    const traceId = trace.getActiveSpan()?.spanContext().traceId;
    const fields = Object.entries({ traceId, ...logFields.getStore(), ...params }).filter(
      ([, value]) => value !== undefined,
    );
    const shown = fields.length > 0 ? Object.fromEntries(fields) : undefined;
    super.printMessages(messages, context, level, stream, stack, shown);
  }

  protected override formatPid(): string {
    return '';
  }

  protected override getTimestamp(): string {
    return new Date().toTimeString().slice(0, 8);
  }
}
