import { isDeepStrictEqual } from 'node:util';
import type { Invoke } from '../jobs/decorators.js';
import { InvalidMessageError, UndeliverableError } from '../jobs/errors.js';
import { ANY_GROUP, type Subscription } from '../kafka/inbox/subscription.js';
import { decodeStored, subscriptionOf } from '../kafka/transport/decorators.js';
import type { Topic } from '../topic/define-topic.js';
import { describeError } from '../util/errors.js';
import { typeOf, type MessageStep, type Source } from './decorators.js';
import { checkId, type ProcessDefinition } from './define-process.js';
import type { Calls } from './step-runner.js';

/** The steps that one process has for one source. */
export class Listener {
  /** Of the jobs that carry the source's messages in the process's own groups. */
  readonly type: string;
  /** The types that those jobs had under the source's former names. */
  readonly formerNames: string[];
  readonly steps: (MessageStep & { invoke: Invoke; method: string })[] = [];

  constructor(
    readonly process: ProcessDefinition,
    readonly source: Source,
  ) {
    const job = 'type' in source ? source : undefined;
    const prefix = `${process.queue}:${job ? 'job:' : ''}`;
    this.type = prefix + typeOf(source);
    this.formerNames = job?.formerNames?.map((name) => prefix + name) ?? [];
  }

  /**
   * The ids that a message is for, which is mostly one, with the steps that each could take.
   * `NoId` is thrown if an id function fails.
   */
  address(payload: string, NoId = InvalidMessageError): Map<string, Calls> {
    const byId = new Map<string, Calls>();
    // A tombstone has no value to take an id from.
    if (payload === 'null') return byId;
    for (const { kind, source, correlate, invoke } of this.steps) {
      const message =
        'type' in source ? source.codec.decode(payload) : decodeStored(source, payload);
      const id = this.idOf(message, correlate, NoId);
      if (id === undefined) continue;
      byId.set(id, { ...byId.get(id), [kind]: (step: object) => invoke(message, step) });
    }
    return byId;
  }

  /** Stores a topic's messages straight into the process's groups. */
  subscriptionTo(topic: Topic, consumer: MessageStep['consumer']): Subscription {
    const { queue, policy } = this.process;
    return {
      ...subscriptionOf(topic, { ...consumer, policy }),
      queue,
      // A message that is for no process has nothing to wait for.
      group: (payload) => [...this.address(payload).keys()][0] ?? ANY_GROUP,
      guessGroup: (value) =>
        this.steps.map(({ correlate }) => this.idOf(value, correlate)).find(Boolean),
    };
  }

  /** Throws unless a second look finds the same ids. Such a message would be handed on for ever. */
  checkSteady(payload: string, ids: string[]): void {
    if (isDeepStrictEqual([...this.address(payload).keys()], ids)) return;
    throw new UndeliverableError(
      `The id function of process "${this.process.name}" must give the same id each time that it ` +
        'sees a message. Take the id from the message alone.',
    );
  }

  private idOf(
    message: unknown,
    correlate: MessageStep['correlate'],
    NoId = InvalidMessageError,
  ): string | undefined {
    try {
      const found = correlate(message as never);
      return found === undefined || found === null ? undefined : checkId(this.process, found);
    } catch (error) {
      throw new NoId(
        `Process "${this.process.name}" found no id in the message: ${describeError(error)}`,
      );
    }
  }
}
