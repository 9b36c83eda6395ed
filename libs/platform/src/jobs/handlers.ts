import { Injectable } from '@nestjs/common';
import type { JobDefinition, Tick } from './define-job.js';
import { RetryLater } from './errors.js';
import type { JobScope } from './job-context.js';
import type { Job } from './job.js';
import { resolvePolicy, type ResolvedPolicy } from './policy.js';

/** What the executor knows of a job type. */
export interface Handler {
  readonly type: string;
  readonly queue: string;
  readonly policy: ResolvedPolicy;
  /** The library's own handlers are never blamed for a crash. */
  readonly builtIn?: boolean;
  readonly recurring?: JobDefinition<Tick>;
  run(jobs: Job[], scope: JobScope): Promise<void>;
}

@Injectable()
export class Handlers {
  private readonly byType = new Map<string, Handler>();

  add(handler: Handler): void {
    this.byType.set(handler.type, handler);
  }

  all(): Handler[] {
    return [...this.byType.values()];
  }

  get(type: string): Handler {
    return this.byType.get(type) ?? waitForNewerRelease(type);
  }
}

// During a deploy, a new instance can enqueue a type that the origin's owner does not know yet.
function waitForNewerRelease(type: string): Handler {
  return {
    type,
    queue: '',
    policy: resolvePolicy(type, {}, true),
    builtIn: true,
    run: () => Promise.reject(new RetryLater('5s', `This release has no handler for "${type}"`)),
  };
}
