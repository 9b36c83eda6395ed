import { EventPattern } from '@nestjs/microservices';
import { z } from 'zod';
import { JsonCodec } from '../util/json-codec.js';
import type { JobDefinition, Tick } from './define-job.js';
import type { Handler } from './handlers.js';
import { BatchContext, JobContext } from './job-context.js';
import type { Job } from './job.js';
import { resolvePolicy, type Policy } from './policy.js';

/** Calls a controller's method through its guards, pipes and interceptors. */
export type Invoke = (payload: unknown, context: object) => Promise<void>;

/** What a decorator records, for the transport to find. */
export interface Binding {
  /** As in `EtaHandlers.refresh`. */
  method: string;
  toHandler(invoke: Invoke): Handler;
}

/** Fits only a method that can be used as a `Signature`. */
export type DecoratorOf<Signature> = <Method extends Signature>(
  target: object,
  key: string | symbol,
  descriptor: TypedPropertyDescriptor<Method>,
) => void;

/**
 * Fits only a method whose one parameter is a `Context`. `DecoratorOf` would also let through a
 * wrong payload, such as `{ id: string }`, that a context happens to satisfy.
 */
export type ContextDecorator<Context> = <Method extends (context: Context) => unknown>(
  target: object,
  key: string | symbol,
  descriptor: Parameters<Method> extends [Context] ? TypedPropertyDescriptor<Method> : never,
) => void;

/** Fits a method that takes its `Context` alone, or whose first parameter takes `Payload`. */
export type HandlerDecorator<Payload, Context = JobContext> = ContextDecorator<Context> &
  DecoratorOf<(payload: Payload, ...rest: never[]) => unknown>;

export interface BindingOptions {
  type: string;
  queue: string;
  policy: Policy;
  batched: boolean;
  decode: (payload: string) => unknown;
  recurring?: JobDefinition<Tick>;
  formerNames?: readonly string[];
  cursor?: Handler['cursor'];
}

/** Named by every handler, so that Nest gives it to no other transport that the app connects. */
export const TRANSPORT = Symbol('waybill');

const bound = new WeakMap<object, (string | symbol)[]>();

/** The names of a class's methods that are handlers. */
export function boundMethods(Class: object): (string | symbol)[] {
  return bound.get(Class) ?? [];
}

/** Records that a method is a handler, and gives its name as in `EtaHandlers.refresh`. */
export function claimMethod(target: object, key: string | symbol): string {
  const method = `${target.constructor.name}.${String(key)}`;
  const others = boundMethods(target.constructor);
  // Nest keeps one pattern for each method, so the first would be left without a handler.
  if (others.includes(key)) throw new TypeError(`${method} can handle only one job type or topic`);
  bound.set(target.constructor, [...others, key]);
  return method;
}

/**
 * Makes a controller's method the one handler of a job type. Its `@Payload()` is the job's payload,
 * and its `@Ctx()` is a `JobContext`. The job ends when `job.transaction` commits, or when the
 * method returns if it opens no transaction.
 */
export function OnJob<T>(definition: JobDefinition<T>): HandlerDecorator<T> {
  return bindJob(definition, false);
}

/**
 * Like `OnJob`, for a method whose `@Payload()` is an array and whose `@Ctx()` is a `BatchContext`.
 * A batch mixes groups, and holds each group's jobs in order. One that fails is split until the
 * failing job stands alone.
 */
export function OnJobBatch<T>(definition: JobDefinition<T>): HandlerDecorator<T[], BatchContext> {
  return bindJob(definition, true);
}

function bindJob<Payload, Context>(
  definition: JobDefinition,
  batched: boolean,
): HandlerDecorator<Payload, Context> {
  const { type, queue, policy, codec, schedule, formerNames } = definition;
  if (policy.whenInvalid) {
    throw new TypeError(
      `Job "${type}" is no message, so "whenExhausted" and not "whenInvalid" applies`,
    );
  }
  const cursor = cursorOf(definition, batched);
  const recurring = schedule && (definition as JobDefinition<Tick>);
  const decode = (payload: string): unknown => codec.decode(payload);
  return bind(
    `job:${type}`,
    { type, queue, policy, batched, decode, recurring, formerNames, cursor },
    { definition },
  );
}

function cursorOf({ type, cursor, policy }: JobDefinition, batched: boolean): Handler['cursor'] {
  if (cursor === undefined) return undefined;
  if (!(cursor instanceof z.ZodType)) {
    throw new TypeError(`The "cursor" of job "${type}" must be a zod schema, such as z.int()`);
  }
  if (batched || policy.commit === 'shared') {
    const misfit = batched ? 'be handled in batches' : 'share a commit';
    throw new TypeError(`Job "${type}" has a "cursor", so it commits alone and cannot ${misfit}`);
  }
  return new JsonCodec(`cursor of job "${type}"`, cursor);
}

/** An `@EventPattern` that also records how jobs become the method's arguments. */
export function bind<Payload, Context>(
  pattern: string,
  options: BindingOptions,
  extras: object,
): HandlerDecorator<Payload, Context> {
  const { type, queue, batched, decode, recurring, formerNames, cursor } = options;
  // Decoded anew for each attempt, so a handler that edits its payload cannot spoil a retry.
  const payloadOf = (job: Job): unknown => decode(job.payload);

  return (target: object, key: string | symbol, descriptor: PropertyDescriptor) => {
    const method = claimMethod(target, key);
    const policy = resolvePolicy(method, options.policy, batched);
    const toHandler = (invoke: Invoke): Handler => ({
      type,
      queue,
      policy,
      recurring,
      formerNames,
      cursor,
      method,
      run: (jobs, scope) =>
        batched
          ? invoke(jobs.map(payloadOf), new BatchContext(jobs, scope))
          : invoke(payloadOf(jobs[0] as Job), new JobContext(jobs[0] as Job, scope)),
    });
    const binding: Binding = { method, toHandler };
    EventPattern(pattern, TRANSPORT, { ...extras, binding })(target, key, descriptor);
  };
}
