import { execution, within, type WorkContext } from '../execution/execution.js';

export type { WorkContext };

export const CORRELATION_ID = 'x-correlation-id';
export const MAX_CONTEXT_NAMES = 16;
export const MAX_CONTEXT_VALUE_BYTES = 1024;
const NO_CONTEXT: WorkContext = Object.freeze({});

/** The id of the job whose `context` an object is. */
const jobIds = new WeakMap<WorkContext, string>();

/**
 * The context of the request or job that is running. In a batch handler it holds the values that
 * all of the batch's jobs share.
 *
 * @example
 * const tenant = currentContext()['x-tenant-id'];
 */
export function currentContext(): WorkContext {
  return execution.getStore()?.context ?? NO_CONTEXT;
}

/**
 * Runs `work` with `values` laid over the current context. What it logs, enqueues and publishes
 * has them. Given a job's `context`, it also makes that job their cause in history.
 *
 * @example
 * await withContext(batch.jobs[index].context, () => this.outbox.publish(tx, Invoices, invoice));
 */
export function withContext<T>(values: WorkContext, work: () => T): T {
  const context = { ...currentContext() };
  for (const [name, value] of Object.entries(values)) {
    if (!isContextValue(value)) {
      throw new TypeError(`"${name}" must be text of 1 to ${MAX_CONTEXT_VALUE_BYTES} bytes`);
    }
    context[contextName(name)] = value;
  }
  if (Object.keys(context).length > MAX_CONTEXT_NAMES) {
    throw new TypeError(`A context holds at most ${MAX_CONTEXT_NAMES} values`);
  }
  const cause = jobIds.get(values) ?? execution.getStore()?.cause;
  return within({ context: Object.freeze(context), cause }, work);
}

/** A context that `withContext` knows for that of the job `id`. */
export function contextOfJob(id: string, values: WorkContext | undefined): WorkContext {
  const context = Object.freeze({ ...values });
  jobIds.set(context, id);
  return context;
}

/** The current context, to be stored with a job. Undefined if there is none. */
export function contextToStore(): WorkContext | undefined {
  return execution.getStore()?.context;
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
