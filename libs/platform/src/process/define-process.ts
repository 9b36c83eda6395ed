import { z } from 'zod';
import { checkName, type JobDefinition } from '../jobs/define-job.js';
import { resolvePolicy, type Policy } from '../jobs/policy.js';
import { toMillis, type Duration } from '../util/duration.js';
import { JsonCodec } from '../util/json-codec.js';
import { checkOptionNames } from '../util/option-names.js';
import { parseAgainst } from '../util/parse-against.js';

/** What `defineProcess` takes. */
export interface ProcessOptions<State, Timers> {
  /** Checked after each step and again before the next. It is stored as JSON, like a job's payload. */
  state: z.ZodType<State>;
  /** The payload of each of its timers, by name. */
  timers?: { [Name in keyof Timers]: z.ZodType<Timers[Name]> };
  /** For all of its steps. */
  policy?: Omit<Policy, 'keep' | 'batch'>;
  /** How long a message waits for its process to start, before it is a dead letter. Default 1h. */
  waitForStart?: Duration;
  /** How long an ended process can be read, and is not started again. Default 7d. */
  keepFor?: Duration;
  /**
   * Schemas that turn an earlier release's state into today's. They are tried in order on a stored
   * state that `state` refuses.
   *
   * @example
   * formerStates: [z.object({ sku: z.string() }).transform(({ sku }) => ({ skus: [sku] }))]
   */
  formerStates?: z.ZodType<NoInfer<State>>[];
}

/** The payload of a job that the library sends to a process. */
export interface Addressed<T = unknown> {
  id: string;
  payload: T;
}

/** What `defineProcess` returns. Its decorators, `Step` and `Processes` take their types from it. */
export interface ProcessDefinition<State = unknown, Timers = Record<string, unknown>> {
  /** It is stored with each process, and labels the metrics. */
  readonly name: string;
  /** Its own, so that a failing step holds up nothing else that has the same id. */
  readonly queue: string;
  readonly policy: Policy;
  readonly waitForStart: Duration;
  readonly keepForMs: number;
  readonly codec: JsonCodec<State>;
  readonly formerStates: readonly z.ZodType<State>[];
  /** The first step of one that `Processes.start` has made. */
  readonly start: JobDefinition<Addressed<null>>;
  /** The job behind each timer, by the timer's name. */
  readonly timers: { readonly [Name in keyof Timers]: JobDefinition<Addressed<Timers[Name]>> };
}

/**
 * The type of a process's state.
 *
 * @example
 * function total(state: StateOf<typeof Checkout>): number
 */
export type StateOf<Process> = Process extends { codec: JsonCodec<infer State> } ? State : never;

/** The names under the process's `timers`. */
export type TimerName<Process extends ProcessDefinition> = keyof Process['timers'] & string;

/** What the timer of that name carries to its step. */
export type TimerPayload<Process extends ProcessDefinition, Name extends TimerName<Process>> =
  Process['timers'][Name] extends JobDefinition<Addressed<infer Payload>> ? Payload : never;

/**
 * Defines a piece of work that spans messages and time. Each id has a state of its own, and its
 * steps run one at a time.
 *
 * @example
 * const Checkout = defineProcess('checkout', {
 *   state: z.object({ paid: z.boolean() }),
 *   timers: { expire: z.object({}) },
 * });
 */
export function defineProcess<State, Timers = Record<never, never>>(
  name: string,
  options: ProcessOptions<State, Timers>,
): ProcessDefinition<State, Timers> {
  const names = ['state', 'timers', 'policy', 'waitForStart', 'keepFor', 'formerStates'] as const;
  checkOptionNames(`Process "${name}"`, options, names);
  const { state, policy = {}, waitForStart = '1h', keepFor = '7d', formerStates = [] } = options;
  const queue = `process:${checkName('Process', name)}`;
  const unfit = ['keep', 'batch'].find((it) => it in policy);
  if (unfit)
    throw new TypeError(`Process "${name}" runs every step singly, so it has no "${unfit}"`);
  resolvePolicy(`process "${name}"`, policy, false);
  if (toMillis(waitForStart) < 1) {
    throw new TypeError(`Process "${name}" needs a "waitForStart" above zero`);
  }

  const jobOf = <T>(step: string, payload: z.ZodType<T>): JobDefinition<Addressed<T>> => ({
    type: `${queue}:${step}`,
    queue,
    policy,
    codec: new JsonCodec(
      `payload for "${step}" of process "${name}"`,
      z.object({ id: z.string(), payload }) as z.ZodType<Addressed<T>>,
    ),
    group: ({ id }) => id,
  });
  const timers = Object.entries<z.ZodType>(options.timers ?? {}).map(
    ([timer, schema]) => [timer, jobOf(`timer:${checkName('Timer', timer)}`, schema)] as const,
  );
  return {
    name,
    queue,
    policy,
    waitForStart,
    keepForMs: toMillis(keepFor),
    codec: new JsonCodec(`state of process "${name}"`, state),
    formerStates,
    start: jobOf('start', z.null()),
    timers: Object.fromEntries(timers) as ProcessDefinition<State, Timers>['timers'],
  };
}

/** Reads a stored state. If no schema takes it, the error is that of today's. */
export function decodeState({ codec, formerStates }: ProcessDefinition, text: string): unknown {
  try {
    return codec.decode(text);
  } catch (error) {
    for (const schema of formerStates) {
      const former = parseAgainst(schema, text);
      if (former.success) return former.data;
    }
    throw error;
  }
}

/** The job behind a timer. Throws if the process has none of that name. */
export function timerOf(process: ProcessDefinition, name: string): JobDefinition<Addressed> {
  if (Object.hasOwn(process.timers, name)) return process.timers[name] as JobDefinition<Addressed>;
  throw new TypeError(`Process "${process.name}" has no timer "${name}". List it under "timers".`);
}

/** Returns the id, or throws if it is empty or is not text. */
export function checkId({ name }: ProcessDefinition, id: unknown): string {
  if (typeof id === 'string' && id !== '') return id;
  const given = typeof id === 'string' ? 'empty' : String(id);
  throw new TypeError(`The id of process "${name}" must be text, not ${given}`);
}
