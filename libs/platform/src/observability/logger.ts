import { inspect } from 'node:util';
import { ConsoleLogger, type LogLevel } from '@nestjs/common';
import { trace } from '@opentelemetry/api';
import { execution, type Call, type WorkContext } from '../execution/execution.js';
import { CORRELATION_ID } from './context.js';

export type LogFields = Record<string, unknown>;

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

/** How a log line names a piece of work: by its context, and by the jobs of one call. */
export function logFieldsOf(context: WorkContext = {}, jobs: Call['jobs'] = []): LogFields {
  const { [CORRELATION_ID]: correlationId, ...propagated } = context;
  const fields = { correlationId, ...propagated };
  const [first] = jobs;
  if (!first) return fields;
  return jobs.length === 1
    ? { ...fields, jobType: first.type, jobId: first.id, group: first.group }
    : { ...fields, jobType: first.type, jobs: jobs.length };
}

/** Nest's own logger, with the trace, the context and the job added to each line. */
export class AppLogger extends ConsoleLogger {
  /** Of the line that is being printed. Nest 11 has no way to pass them along. */
  private fields: LogFields = {};

  constructor(level: (typeof LOG_LEVELS)[number], format: 'json' | 'pretty') {
    super({
      logLevels: SHOWN[level],
      json: format === 'json',
      compact: true,
      breakLength: Infinity,
    });
  }

  protected override printMessages(
    messages: unknown[],
    context = '',
    level: LogLevel = 'log',
    stream?: 'stdout' | 'stderr',
    stack?: unknown,
    params?: LogFields,
  ): void {
    if (level === 'log' && BOOT_NARRATORS.test(context) && !this.isLevelEnabled('debug')) return;
    const traceId = trace.getActiveSpan()?.spanContext().traceId;
    const current = execution.getStore();
    const ofWork = logFieldsOf(current?.context, current?.call?.jobs);
    // Nest 12 has taken a line's own fields from its messages already.
    const own = messages.slice(1).filter(isFields);
    const fields = Object.assign({ traceId, ...ofWork }, ...own, params) as LogFields;
    this.fields = Object.fromEntries(Object.entries(fields).filter(([, it]) => it !== undefined));
    const texts = messages.filter((it, index) => index === 0 || !isFields(it));
    super.printMessages(texts, context, level, stream, stack);
  }

  protected override getJsonLogObject(
    ...args: Parameters<ConsoleLogger['getJsonLogObject']>
  ): ReturnType<ConsoleLogger['getJsonLogObject']> {
    const line = super.getJsonLogObject(...args);
    return { ...line, ...this.fields, ...line };
  }

  protected override formatMessage(...args: Parameters<ConsoleLogger['formatMessage']>): string {
    const line = super.formatMessage(...args);
    if (Object.keys(this.fields).length === 0) return line;
    return `${line.slice(0, -1)} ${inspect(this.fields, this.inspectOptions)}\n`;
  }

  protected override formatPid(): string {
    return '';
  }

  protected override getTimestamp(): string {
    return new Date().toTimeString().slice(0, 8);
  }
}

function isFields(value: unknown): value is LogFields {
  return value instanceof Object && Object.getPrototypeOf(value) === Object.prototype;
}
