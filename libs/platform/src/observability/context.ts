import { AsyncLocalStorage } from 'node:async_hooks';

/** Text values that follow a piece of work from its request to the last service, by header name. */
export type WorkContext = Readonly<Record<string, string>>;

export const CORRELATION_ID = 'x-correlation-id';
export const MAX_CONTEXT_NAMES = 16;
export const MAX_CONTEXT_VALUE_BYTES = 1024;
export const NO_CONTEXT: WorkContext = Object.freeze({});

// It rides on the log's fields, since each further AsyncLocalStorage slows every promise.
export const CONTEXT = Symbol('context');

export type LogFields = Record<string, unknown> & { [CONTEXT]?: WorkContext };

/** Fields that every log line gets while a request or a job runs. */
export const logFields = new AsyncLocalStorage<LogFields>();

/**
 * The context of the request or job that is running. In a batch handler it holds the values that
 * all of the batch's jobs share.
 *
 * @example
 * const tenant = currentContext()['x-tenant-id'];
 */
export function currentContext(): WorkContext {
  return logFields.getStore()?.[CONTEXT] ?? NO_CONTEXT;
}

/**
 * Runs `work` with `values` laid over the current context. What it logs, enqueues and publishes
 * has them.
 *
 * @example
 * await withContext(batch.jobs[index].context, () => this.outbox.publish(tx, Invoices, invoice));
 */
export function withContext<T>(values: WorkContext, work: () => T): T {
  const store = logFields.getStore();
  const context = { ...store?.[CONTEXT] };
  for (const [name, value] of Object.entries(values)) {
    if (!isContextValue(value)) {
      throw new TypeError(`"${name}" must be text of 1 to ${MAX_CONTEXT_VALUE_BYTES} bytes`);
    }
    context[contextName(name)] = value;
  }
  if (Object.keys(context).length > MAX_CONTEXT_NAMES) {
    throw new TypeError(`A context holds at most ${MAX_CONTEXT_NAMES} values`);
  }
  return logFields.run({ ...store, [CONTEXT]: Object.freeze(context) }, work);
}

/** The current context, to be stored with a job. Undefined if there is none. */
export function contextToStore(): WorkContext | undefined {
  return logFields.getStore()?.[CONTEXT];
}

export function isContextValue(value: unknown): value is string {
  if (typeof value !== 'string' || value === '') return false;
  return Buffer.byteLength(value) <= MAX_CONTEXT_VALUE_BYTES;
}

/** Credentials must not reach Kafka and the logs. The others are the library's own headers. */
const NOT_CONTEXT = /^((proxy-)?authorization|cookie|traceparent|content-type|ce_.*)$/;

/** A header's name as a context holds it, which is in lower case. */
export function contextName(header: string): string {
  const name = header.toLowerCase();
  if (!/^[a-z][\w.-]{0,63}$/.test(name)) {
    throw new TypeError(
      `"${header}" must be a header name of 1 to 64 letters, digits, ".", "_" or "-"`,
    );
  }
  if (NOT_CONTEXT.test(name)) throw new TypeError(`The header "${name}" cannot be propagated`);
  return name;
}
