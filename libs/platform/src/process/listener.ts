import type { Invoke } from '../jobs/decorators.js';
import { decodeMessage } from '../kafka/transport/decorators.js';
import { typeOf, type MessageStep, type Source } from './decorators.js';
import { checkId, type ProcessDefinition } from './define-process.js';
import type { Calls } from './step-runner.js';

/** The steps that one process has for one source. */
export class Listener {
  /** Of the jobs that carry the source's messages in the process's own groups. */
  readonly type: string;
  readonly steps: (MessageStep & { invoke: Invoke; method: string })[] = [];

  constructor(
    readonly process: ProcessDefinition,
    readonly source: Source,
  ) {
    this.type = `${process.queue}:${'type' in source ? 'job:' : ''}${typeOf(source)}`;
  }

  /** The ids that a message is for, which is mostly one, with the steps that each could take. */
  address(payload: string): Map<string, Calls> {
    const byId = new Map<string, Calls>();
    // A tombstone has no value to take an id from.
    if (payload === 'null') return byId;
    for (const { kind, source, correlate, invoke } of this.steps) {
      const message =
        'type' in source ? source.codec.decode(payload) : decodeMessage(source, payload);
      const found = correlate(message as never);
      if (found === undefined || found === null) continue;
      const id = checkId(this.process, found);
      byId.set(id, { ...byId.get(id), [kind]: (step: object) => invoke(message, step) });
    }
    return byId;
  }
}
