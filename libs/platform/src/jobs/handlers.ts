import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import type { SpanStart } from '../observability/tracing.js';
import type { JsonCodec } from '../util/json-codec.js';
import type { JobDefinition, Tick } from './define-job.js';
import { RetryLater } from './errors.js';
import type { JobScope } from './job-context.js';
import type { Job, JobMeta } from './job.js';
import { resolvePolicy, type ResolvedPolicy } from './policy.js';

/** What the executor knows of a job type. */
export interface Handler {
  readonly type: string;
  readonly queue: string;
  readonly policy: ResolvedPolicy;
  /** The library's own handlers are never blamed for a crash, and never stay behind at a handover. */
  readonly builtIn?: boolean;
  /** Under load, its groups are read only this often, so that they gather into fuller batches. */
  readonly gatherMs?: number;
  readonly recurring?: JobDefinition<Tick>;
  readonly formerNames?: readonly string[];
  /** For a type whose jobs may take checkpoints. */
  readonly cursor?: JsonCodec<unknown>;
  /** Another type whose jobs take the same step of a process, so that a pause holds both. */
  readonly twin?: string;
  /** As in `EtaHandlers.refresh`. */
  readonly method?: string;
  run(jobs: Job[], scope: JobScope): Promise<void>;
  /** Where the message went that a job has published, in the form of `Provenance.message`. */
  sentAs?(job: Job): string | undefined;
  /** Called once their rows are gone. Until then, a failure of Postgres can have them run again. */
  onEnded?(jobs: Job[]): void;
}

/** Judges a refused message again. Gives its payload, or nothing if it is no longer wanted. */
export type Readmit = (job: Job, value: Buffer | null) => Promise<string | undefined>;

@Injectable()
export class Handlers {
  /** Today's name of a type, by each of its former names. */
  readonly renamed = new Map<string, string>();

  /** Set by the layer that stores messages, without which no job is refused. */
  readmit!: Readmit;
  /** Set by the same layer: what differs in the span of a job that carries a message. */
  messageSpan?: (job: Job, meta: JobMeta) => SpanStart | undefined;
  private readonly byType = new Map<string, Handler>();

  add(handler: Handler): void {
    const { type, formerNames = [] } = handler;
    for (const name of [type, ...formerNames]) {
      const other = this.renamed.get(name) ?? (name !== type && this.byType.get(name)?.type);
      if (other && other !== type) {
        throw new Error(`The job types "${other}" and "${type}" both claim the name "${name}"`);
      }
    }
    this.checkLimit(handler);
    for (const name of formerNames) this.renamed.set(name, type);
    this.byType.set(type, handler);
  }

  all(): Handler[] {
    return [...this.byType.values()];
  }

  get(type: string): Handler {
    return this.byType.get(type) ?? waitForNewerRelease(type);
  }

  private checkLimit({ type, policy: { limit } }: Handler): void {
    if (!limit?.name) return;
    const other = this.all().find((it) => it.policy.limit?.name === limit.name);
    if (!other || isDeepStrictEqual(other.policy.limit, limit)) return;
    throw new Error(
      `"${other.type}" and "${type}" give the limit "${limit.name}" different rates. Define it once.`,
    );
  }
}

// During a deploy, a new instance can enqueue a type that the origin's owner does not know yet.
function waitForNewerRelease(type: string): Handler {
  return {
    type,
    queue: '',
    policy: resolvePolicy(type, {}, true),
    builtIn: true,
    run: () => Promise.reject(noHandler(type)),
  };
}

export function noHandler(type: string): RetryLater {
  return new RetryLater('5s', `This release has no handler for "${type}"`);
}
