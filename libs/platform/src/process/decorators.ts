import { EventPattern } from '@nestjs/microservices';
import {
  claimMethod,
  TRANSPORT,
  type ContextDecorator,
  type DecoratorOf,
} from '../jobs/decorators.js';
import type { JobDefinition } from '../jobs/define-job.js';
import { CONSUMER_OPTIONS, type ConsumerOptions } from '../kafka/transport/consumer-options.js';
import { subscriptionOf } from '../kafka/transport/decorators.js';
import { messageJobType } from '../kafka/inbox/subscription.js';
import type { Topic } from '../topic/define-topic.js';
import { checkOptionNames } from '../util/option-names.js';
import {
  timerOf,
  type ProcessDefinition,
  type StateOf,
  type TimerName,
  type TimerPayload,
} from './define-process.js';
import type { Step } from './step.js';

/** Where a process's messages come from: a topic, or a job that the service itself enqueues. */
export type Source<T = unknown> = Topic<T> | JobDefinition<T>;

/**
 * Gives the id of the process that a message is for, or nothing if it is for none. It is called more
 * than once for a message, and must give the same answer each time.
 */
type Correlate<T> = (message: NonNullable<T>) => string | null | undefined;

/** A step for a source's messages: before the process exists, while it runs, or after its end. */
export interface MessageStep {
  kind: 'start' | 'on' | 'late';
  process: ProcessDefinition;
  source: Source;
  correlate: Correlate<never>;
  consumer: ConsumerOptions;
}

/** What a decorator records, for `StepRoutes` to find. */
export type StepBinding =
  | MessageStep
  | { kind: 'started'; process: ProcessDefinition }
  | { kind: 'timer'; process: ProcessDefinition; timer: string };

/** Fits a method that takes the step alone, or the payload and the step. */
type StepDecorator<Process extends ProcessDefinition, Payload> = ContextDecorator<Step<Process>> &
  DecoratorOf<(payload: Payload, step: Step<Process>) => unknown>;

type OnSource = <Process extends ProcessDefinition, T>(
  process: Process,
  source: Source<T>,
  id: Correlate<NoInfer<T>>,
  consumer?: ConsumerOptions,
) => StepDecorator<Process, NonNullable<T>>;

/**
 * Makes a controller's method the step that starts a process, and assigns its first `step.state`.
 * It runs once for each id.
 *
 * @example
 * StartOn(Checkout, Orders, (order) => order.id)
 */
export const StartOn: OnSource = onSource('start');

/**
 * Makes a method the step for messages to a running process. One that comes before the start is
 * kept until after it.
 *
 * @example
 * On(Checkout, Payments, (payment) => payment.orderId)
 */
export const On: OnSource = onSource('on');

/**
 * Makes a method the step for messages that come after the end, which are otherwise dropped. It may
 * change the state and publish, but can set no timer.
 *
 * @example
 * OnLate(Checkout, Payments, (payment) => payment.orderId)
 */
export const OnLate: OnSource = onSource('late');

/**
 * Makes a method the first step of a process that `Processes.start` made. Its payload is the state.
 *
 * @example
 * OnStart(Checkout)
 */
export function OnStart<Process extends ProcessDefinition>(
  process: Process,
): StepDecorator<Process, StateOf<Process>> {
  return bindStep(process.start.type, { kind: 'started', process }, { definition: process.start });
}

/**
 * Makes a method the step that runs when one of the process's timers fires.
 *
 * @example
 * OnTimer(Checkout, 'expire')
 */
export function OnTimer<Process extends ProcessDefinition, Name extends TimerName<Process>>(
  process: Process,
  timer: Name,
): StepDecorator<Process, TimerPayload<Process, Name>> {
  const definition = timerOf(process, timer);
  return bindStep(definition.type, { kind: 'timer', process, timer }, { definition });
}

/** The job type under which a source's messages arrive. */
export function typeOf(source: Source): string {
  return 'type' in source ? source.type : messageJobType(source.name);
}

function onSource(kind: MessageStep['kind']): OnSource {
  return (process, source, correlate, consumer = {}) => {
    checkOptionNames(`A step of process "${process.name}"`, consumer, CONSUMER_OPTIONS);
    const step: MessageStep = { kind, process, source, correlate, consumer };
    const outline =
      'type' in source
        ? { definition: source }
        : { topic: source, subscription: subscriptionOf(source, consumer) };
    return bindStep(`${process.queue}:${kind}:${typeOf(source)}`, step, outline);
  };
}

/** `outline` tells the tools what the step consumes, as a plain handler's extras do. */
function bindStep<Process extends ProcessDefinition, Payload>(
  pattern: string,
  step: StepBinding,
  outline: object,
): StepDecorator<Process, Payload> {
  return (target: object, key: string | symbol, descriptor: PropertyDescriptor) => {
    const extras = { ...outline, step, binding: { method: claimMethod(target, key) } };
    EventPattern(pattern, TRANSPORT, extras)(target, key, descriptor);
  };
}
