import { Injectable, Logger } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { ServiceDataSource } from '../database/database.js';
import { Hints } from '../jobs/enqueue/hints.js';
import { groupRef, metaOf, type GroupRef, type Hint, type MessageSource } from '../jobs/job.js';
import { storableText } from '../jobs/sql/columns.js';
import { DueJobs } from '../jobs/upkeep/due-jobs.js';
import { Backfills } from '../kafka/backfill/backfills.js';
import { RegistryError } from '../kafka/formats/registry.js';
import { DECODED_CHARS, Inbox } from '../kafka/inbox/inbox.js';
import type {
  Action,
  ActionOptions,
  ActionResult,
  BackfillOptions,
  PauseResult,
  Selection,
} from './api/index.js';
import { Pauser } from './pauser.js';
import { beforeDeadline, DeadlinePassed } from './sql/before-deadline.js';
import { retryJobs, skipJobs } from './sql/change-failing.js';
import {
  discardDeadLetters,
  lockDeadLetters,
  newestDeadLetter,
  restateErrors,
  revive,
  settleDeadLetters,
  type DeadLetter,
  type Discarded,
} from './sql/dead-letters.js';

/**
 * Retries, skips, replays and discards this service's failed jobs, pauses its job types and runs its
 * backfills, as the console and the commands do.
 * It works from any instance. Each method's `caller` names who asked, for the log and
 * for history.
 *
 * @example
 * const { changed } = await operator.replay({ error: 'The bank is down' }, 'nightly repair');
 */
@Injectable()
export class Operator {
  private readonly logger = new Logger(Operator.name);

  constructor(
    private readonly dataSource: ServiceDataSource,
    private readonly hints: Hints,
    private readonly dueJobs: DueJobs,
    private readonly inbox: Inbox,
    private readonly pauser: Pauser,
    private readonly backfills: Backfills,
  ) {}

  /** Starts to publish the rows of a `backfilled` topic, or goes on where that was stopped. */
  async backfill(topic: string, caller: string, options: BackfillOptions = {}): Promise<void> {
    await this.backfills.start(topic, options);
    this.dueJobs.loop.wake();
    this.logger.warn('Operator action: backfill', { caller, topic, ...options });
  }

  /** Stops a backfill, and keeps its place. */
  async stopBackfill(topic: string, caller: string): Promise<void> {
    await this.backfills.stop(topic);
    this.logger.warn('Operator action: stop backfill', { caller, topic });
  }

  /** Starts no more jobs of a type on any instance, until `resume`. Calls that are running finish. */
  pause(type: string, caller: string): Promise<PauseResult> {
    return this.pauser.act('pause', type, caller);
  }

  /** Lets a paused type's jobs run again. */
  resume(type: string, caller: string): Promise<PauseResult> {
    return this.pauser.act('resume', type, caller);
  }

  /** Runs retrying or blocked jobs now, with all their attempts ahead of them. */
  retry(
    selection: Selection,
    caller: string,
    { deadline }: ActionOptions = {},
  ): Promise<ActionResult> {
    return this.logged('retry', selection, caller, async (result, actor) => {
      const retried = beforeDeadline(this.dataSource, deadline, (tx) =>
        retryJobs(tx, selection, actor),
      );
      this.announce(await retried, result);
      this.dueJobs.loop.wake();
    });
  }

  /** Turns retrying or blocked jobs into dead letters, so that their groups go on. */
  skip(
    selection: Selection,
    caller: string,
    { deadline }: ActionOptions = {},
  ): Promise<ActionResult> {
    return this.logged('skip', selection, caller, async (result, actor) => {
      const skipped = beforeDeadline(this.dataSource, deadline, (tx) =>
        skipJobs(tx, selection, actor),
      );
      this.announce(await skipped, result);
    });
  }

  /** Moves dead letters to the tails of their groups, in the order they died. */
  replay(
    selection: Selection,
    caller: string,
    { deadline }: ActionOptions = {},
  ): Promise<ActionResult> {
    return this.logged('replay', selection, caller, async (result, actor) => {
      // Without an end, a job that dies again at once would be replayed for ever.
      const upTo = await newestDeadLetter(this.dataSource);
      for (let after: string | undefined = '0'; after !== undefined;) {
        const range = { after, upTo };
        const page: ReplayedPage = await beforeDeadline(this.dataSource, deadline, async (tx) =>
          this.replayPage(tx, await lockDeadLetters(tx, selection, range), actor),
        );
        this.announce(page.revived, result);
        result.changed += page.settled;
        result.refused += page.reasons.length;
        if (page.reasons[0]) result.reason ??= page.reasons[0];
        after = page.last;
      }
    });
  }

  /** Deletes dead letters for good. */
  discard(
    selection: Selection,
    caller: string,
    { deadline }: ActionOptions = {},
  ): Promise<ActionResult> {
    return this.logged('discard', selection, caller, async (result, actor) => {
      // Those that die from now on were not seen by whoever asks.
      const upTo = await newestDeadLetter(this.dataSource);
      for (let after: string | null = '0'; after !== null;) {
        const range = { after, upTo };
        const page: Discarded = await beforeDeadline(this.dataSource, deadline, (tx) =>
          discardDeadLetters(tx, selection, range, actor),
        );
        result.changed += page.count;
        after = page.last;
      }
    });
  }

  private async replayPage(
    tx: EntityManager,
    letters: DeadLetter[],
    actor: string,
  ): Promise<ReplayedPage> {
    const outcomes: ({ seq: string } & Readmission)[] = [];
    let chars = 0;
    for (const letter of letters) {
      const outcome = await this.readmit(letter);
      outcomes.push({ seq: letter.seq, ...outcome });
      if ('payload' in outcome && (chars += outcome.payload.length) > DECODED_CHARS) break;
    }
    const settled = outcomes.filter((it) => 'settled' in it);
    if (settled.length > 0) await settleDeadLetters(tx, settled, actor);
    const admitted = outcomes.filter((it) => 'payload' in it);
    const refused = outcomes.filter((it) => 'error' in it);
    if (refused.length > 0) await restateErrors(tx, refused);
    const revived = admitted.length > 0 ? await revive(tx, admitted, actor) : [];
    return {
      revived,
      settled: settled.length,
      reasons: refused.map((it) => it.error),
      last: outcomes.at(-1)?.seq,
    };
  }

  private async readmit(letter: DeadLetter): Promise<Readmission> {
    if (!letter.refused) return { payload: String(letter.payload) };
    const subscription = this.inbox.subscriptionOf(letter.type);
    if (!subscription) return { error: `This release has no handler for "${letter.type}"` };
    if (letter.refused === 'batch') {
      const bytes = letter.payload as Buffer;
      const error = await this.inbox.storeKeptBatch(subscription, bytes, letter.meta as string);
      return error ? { error } : { settled: true };
    }
    const admission = await this.inbox.readmit(
      subscription,
      letter.payload,
      metaOf(letter).source as MessageSource,
    );
    if (!admission) return { settled: true };
    const { outcome, group, tenant } = admission;
    if ('error' in outcome) return outcome;
    const to = typeof group === 'string' ? groupRef(subscription.queue, group) : undefined;
    return { ...outcome, to, tenant };
  }

  private announce(groups: Hint[], result: ActionResult): void {
    this.hints.announce(groups, { changed: true });
    result.changed += groups.length;
  }

  /** Logs also when `work` fails, since a replay may have committed some pages by then. */
  private async logged(
    action: Action,
    selection: Selection,
    caller: string,
    work: (result: ActionResult, actor: string) => Promise<void>,
  ): Promise<ActionResult> {
    const result: ActionResult = { changed: 0, refused: 0 };
    try {
      await work(result, storableText(caller));
      return result;
    } catch (error) {
      if (error instanceof DeadlinePassed) return { ...result, timedOut: true };
      if (!(error instanceof RegistryError)) throw error;
      // The letter at hand and those after it stay as they are, each with its own reason.
      result.refused++;
      result.reason = `${error.message}. The replay stopped there`;
      return { ...result, stopped: true };
    } finally {
      const { changed, refused } = result;
      this.logger.warn(`Operator action: ${action}`, { caller, selection, changed, refused });
    }
  }
}

/**
 * A dead letter becomes a job, stays dead, or is settled: it was a batch whose messages are now
 * stored, or a message that the filter now drops.
 */
type Readmission =
  { payload: string; to?: GroupRef; tenant?: string } | { error: string } | { settled: true };

interface ReplayedPage {
  revived: Hint[];
  settled: number;
  reasons: string[];
  /** Undefined when there was nothing left. */
  last: string | undefined;
}
