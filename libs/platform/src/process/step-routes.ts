import { Injectable } from '@nestjs/common';
import type { Invoke } from '../jobs/decorators.js';
import type { JobDefinition, Tick } from '../jobs/define-job.js';
import { UndeliverableError } from '../jobs/errors.js';
import { Handlers, type Handler } from '../jobs/handlers.js';
import type { JobScope, TransactionArgs, Work } from '../jobs/job-context.js';
import { groupRef, type Job } from '../jobs/job.js';
import { resolvePolicy } from '../jobs/policy.js';
import { Inbox } from '../kafka/inbox/inbox.js';
import type { StepRegistry } from '../kafka/transport/inbox-transport.js';
import { typeOf, type StepBinding } from './decorators.js';
import { timerOf, type Addressed, type ProcessDefinition } from './define-process.js';
import { Listener } from './listener.js';
import { refOf } from './process-rows.js';
import { StepRunner } from './step-runner.js';
import type { Turn } from './step.js';

/** Turns the steps of a service's processes into job handlers, and leads each source's messages to them. */
@Injectable()
export class StepRoutes implements StepRegistry {
  /** By name. */
  readonly processes = new Map<string, ProcessDefinition>();

  /** By the job type of their source. */
  private readonly listeners = new Map<string, Listener[]>();

  constructor(
    private readonly handlers: Handlers,
    private readonly inbox: Inbox,
    private readonly runner: StepRunner,
  ) {}

  add(step: StepBinding, method: string, invoke: Invoke): void {
    const { process } = step;
    this.register(process);
    if (step.kind === 'started') {
      this.handle(process, process.start, method, (turn) => this.runner.started(turn, invoke));
    } else if (step.kind === 'timer') {
      this.handle(process, timerOf(process, step.timer), method, (turn, payload) =>
        this.runner.fire(turn, (context) => invoke(payload, context)),
      );
    } else {
      const listeners = this.listeners.get(typeOf(step.source)) ?? [];
      let listener = listeners.find((it) => it.process === process);
      if (!listener) listeners.push((listener = new Listener(process, step.source)));
      listener.steps.push({ ...step, method, invoke });
      this.listeners.set(typeOf(step.source), listeners);
    }
  }

  connect(): void {
    const plain = new Map(this.handlers.all().map((handler) => [handler.type, handler]));
    for (const { name, timers } of this.processes.values()) {
      const unhandled = Object.entries(timers).find(([, { type }]) => !plain.has(type));
      if (unhandled) {
        throw new Error(`Process "${name}" has no @OnTimer step for its timer "${unhandled[0]}"`);
      }
    }
    for (const [type, listeners] of this.listeners) {
      for (const listener of listeners) {
        const { formerNames, source, steps } = listener;
        const handler = { ...this.stepping(listener.type, listener), formerNames };
        this.handlers.add(handler);
        if ('type' in source) continue;
        for (const { consumer, method } of steps) {
          this.inbox.subscribe(listener.subscriptionTo(source, consumer), { ...handler, method });
        }
      }
      this.route(type, listeners, plain.get(type));
    }
  }

  private register(process: ProcessDefinition): void {
    const known = this.processes.get(process.name);
    if (known === process) return;
    if (known) throw new Error(`Two processes are named "${process.name}"`);
    this.processes.set(process.name, process);
    // Until an @OnStart step takes its place.
    this.handle(process, process.start, undefined, (turn) => this.runner.started(turn, undefined));
  }

  /** For the jobs that the library addresses to a process. */
  private handle(
    process: ProcessDefinition,
    { type, queue, policy, codec }: JobDefinition<Addressed>,
    method: string | undefined,
    take: (turn: Turn, payload: unknown) => Promise<void>,
  ): void {
    const run: Handler['run'] = (jobs, scope) => {
      const job = jobs[0] as Job;
      const { id, payload } = codec.decode(job.payload);
      return scope.transaction(async (tx) =>
        take({ ...(await refOf(tx, process, id)), job, scope }, payload),
      );
    };
    this.handlers.add({ type, queue, method, policy: resolvePolicy(type, policy, false), run });
  }

  /**
   * A topic that only one process reads is stored straight into that process's groups. Otherwise
   * the source's own job hands a copy on to each process.
   */
  private route(type: string, listeners: Listener[], plain: Handler | undefined): void {
    const [first] = listeners as [Listener];
    const isDirect = !plain && listeners.length === 1 && !('type' in first.source);
    this.handlers.add(
      isDirect
        ? { ...this.stepping(type, first, { handsOn: true }), twin: first.type }
        : this.handingOn(plain ?? this.idle(type, listeners), listeners),
    );
  }

  /**
   * Takes the step of the job's own group. A job that was handed on is for that group only, unless
   * none of its ids is that group's any more. Then it follows them.
   */
  private stepping(type: string, listener: Listener, { handsOn = false } = {}): Handler {
    const { process } = listener;
    const { queue } = process;
    const run: Handler['run'] = async (jobs, scope) => {
      const job = jobs[0] as Job;
      // A copy with no id is not in the group that it is about, so it has no place to hold.
      const addressed = listener.address(job.payload, handsOn ? undefined : UndeliverableError);
      if (addressed.size === 0) return;
      const ids = [...addressed.keys()];
      const own = ids.find((id) => job.queue === queue && job.group === groupRef(queue, id).group);
      // A release may have changed an id function. A message for several ids can then reach one twice.
      if (own === undefined) listener.checkSteady(job.payload, ids);
      await scope.transaction(async (tx) => {
        for (const [id, calls] of addressed) {
          if (id === own) {
            const turn = { ...(await refOf(tx, process, id)), job, scope };
            await this.runner.receive(turn, listener.type, calls);
          } else if (handsOn || own === undefined) {
            await this.runner.handOn({ tx, process, id }, job, listener.type);
          }
        }
      });
    };
    const method = listener.steps.map((step) => step.method).join(' or ');
    return { type, queue, method, policy: resolvePolicy(type, process.policy, false), run };
  }

  /** Stands in for the plain handler of a source that has none. */
  private idle(type: string, listeners: Listener[]): Handler {
    const { source } = listeners[0] as Listener;
    const job = 'type' in source ? source : undefined;
    const history = listeners.some(({ process }) => process.policy.history !== false);
    const whenInvalid = this.inbox.subscriptionOf(type)?.whenInvalid;
    // It takes batches, and the jobs of a batch share a commit already.
    const policy = job ? { ...job.policy, commit: undefined } : { whenInvalid, history };
    return {
      type,
      queue: job?.queue ?? type,
      policy: resolvePolicy(type, policy, true),
      formerNames: job?.formerNames,
      recurring: job?.schedule && (job as JobDefinition<Tick>),
      run: () => Promise.resolve(),
    };
  }

  /** Adds the copies to the handler's transaction, or to one of its own if the handler opens none. */
  private handingOn(handler: Handler, listeners: Listener[]): Handler {
    const run: Handler['run'] = async (jobs, scope) => {
      const copies = jobs.flatMap((job) =>
        listeners.flatMap((listener) => idsFor(job, listener).map((id) => ({ job, listener, id }))),
      );
      let isPending = copies.length > 0;
      const withCopies: JobScope = {
        get signal() {
          return scope.signal;
        },
        checkpoints: scope.checkpoints,
        transaction: <T>(...args: TransactionArgs<T>) => {
          isPending = false;
          const work: Work<T> = async (tx) => {
            for (const { job, listener, id } of copies) {
              await this.runner.handOn({ tx, process: listener.process, id }, job, listener.type);
            }
            return (args.at(-1) as Work<T>)(tx);
          };
          return args.length === 1 ? scope.transaction(work) : scope.transaction(args[0], work);
        },
      };
      // The copies commit with the handler. If its job is skipped, they wait for the dead letter's replay.
      await handler.run(jobs, withCopies);
      if (isPending) await withCopies.transaction(() => Promise.resolve());
    };
    return { ...handler, run };
  }
}

/**
 * The ids to which a source's job is handed on. If an id function fails, the copy goes under the job's
 * own group and fails there, where it holds up none of the source's other readers. A message that
 * cannot be read fails here, or the next of its key would overtake it.
 */
function idsFor(job: Job, listener: Listener): string[] {
  try {
    return [...listener.address(job.payload, UndeliverableError).keys()];
  } catch (error) {
    if (error instanceof UndeliverableError) return [job.group];
    throw error;
  }
}
