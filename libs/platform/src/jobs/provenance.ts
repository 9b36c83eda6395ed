import { Injectable } from '@nestjs/common';
import { execution, type Call, type WorkContext } from '../execution/execution.js';
import { CORRELATION_ID } from '../observability/context.js';
import { JobSettings } from './job-settings.js';
import type { MessageSource, Provenance } from './job.js';
import type { Policy } from './policy.js';
import { storableText } from './sql/columns.js';

const UNRECORDED: Provenance = { unrecorded: true };
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** By group, its last job in the batch. Made when a batch first needs it. */
const lastJobs = new WeakMap<Call, Map<string, string>>();

type Opting = Pick<Policy, 'history'>;

/** Says where a new job comes from, for the entry that it will leave in history. */
@Injectable()
export class Provenances {
  private readonly isOn: boolean;

  constructor(settings: JobSettings) {
    this.isOn = settings.HISTORY_RETENTION > 0;
  }

  /** For a job that the running code enqueues or publishes for `group`. */
  ofWork(group: string, { history }: Opting): Provenance {
    if (!this.isOn || history === false) return UNRECORDED;
    const { call, cause, context } = execution.getStore() ?? {};
    const correlation = correlationOf(context);
    if (cause || !call || call.jobs.length === 1) {
      return { cause: cause ?? call?.jobs[0]?.id, correlation };
    }
    return { cause: standIn(call, group), among: call.jobs.length, correlation };
  }

  /** For the copy of a job that is handed on. */
  ofCopy(cause: string, context: WorkContext | undefined, { history }: Opting): Provenance {
    if (!this.isOn || history === false) return UNRECORDED;
    return { cause, correlation: correlationOf(context) };
  }

  /** The outbox's job has the message's `ce_id` for its id, so the link crosses Kafka. */
  ofMessage(source: MessageSource, context: WorkContext | undefined, opting: Opting): Provenance {
    if (!this.isOn || opting.history === false) return UNRECORDED;
    const { topic, partition, offset, timestamp, headers } = source;
    const id = headers.ce_id;
    return {
      cause: typeof id === 'string' && UUID.test(id) ? id : undefined,
      correlation: correlationOf(context),
      message: `${topic} ${partition} ${offset} ${timestamp}`,
    };
  }
}

function correlationOf(context: WorkContext | undefined): string | undefined {
  const id = context?.[CORRELATION_ID];
  return id && storableText(id);
}

/** The job that stands for a batch: the last of that group, or else the last of all. */
function standIn(call: Call, group: string): string | undefined {
  let byGroup = lastJobs.get(call);
  if (!byGroup) lastJobs.set(call, (byGroup = new Map(call.jobs.map((it) => [it.group, it.id]))));
  return byGroup.get(group) ?? call.jobs.at(-1)?.id;
}
