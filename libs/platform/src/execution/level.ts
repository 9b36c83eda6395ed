import { setImmediate } from 'node:timers/promises';
import type { QueryRunner } from 'typeorm';
import { settlesWithin } from '../util/promises.js';
import { execution, within } from './execution.js';

/*
 * Postgres's savepoints form one stack, and a rollback to one undoes all that the connection has
 * done since, whichever branch of a `Promise.all` did it. So nested transactions take turns, and a
 * query from outside one waits for its end.
 *
 * The nested transaction may itself be waiting for that query, so the wait is limited. The query
 * then goes in as a stranger. If the savepoint is rolled back after all, the whole transaction
 * fails, since the stranger's work is gone and nobody has told it.
 */
const PATIENCE_MS = 1000;

const ROLLED_BACK = 'The transaction is rolling back, and takes no more queries';
const STRANGER_UNDONE =
  'A nested transaction was rolled back together with queries that ran beside it. Await it first.';

/** Made at a transaction's first nested one, so that the others pay nothing. */
const wholes = new WeakMap<QueryRunner, Level>();

/** A transaction as a whole, or a nested one. */
export class Level {
  private readonly whole: Level;
  /** The level of the code that opened this one. It may belong to another transaction. */
  private readonly around = execution.getStore()?.savepoint;
  private inner: { ended: Promise<unknown>; waited?: Promise<boolean> } | undefined;
  /** The end of the last nested transaction that is open or waits to be. */
  private line: Promise<unknown> | undefined;
  private reason: string | undefined;
  private isKept = false;
  private strangers = 0;

  private constructor(private readonly outer?: Level) {
    this.whole = outer?.whole ?? this;
  }

  /** Where the running code stands in a runner's transaction. Undefined if that has nested none. */
  static of(runner: QueryRunner): Level | undefined {
    const whole = wholes.get(runner);
    return whole && (execution.getStore()?.savepoint?.innermostOf(whole) ?? whole);
  }

  /** Runs `work` behind a savepoint of the runner's open transaction, once it is its turn. */
  static nest<T>(runner: QueryRunner, work: () => Promise<T>): Promise<T> {
    if (!wholes.has(runner)) wholes.set(runner, new Level());
    return (Level.of(runner) as Level).queue(runner, work);
  }

  /** The runner's transaction has ended. */
  static forget(runner: QueryRunner): void {
    wholes.delete(runner);
  }

  /** Resolves when this level may use the connection, and rejects if it has been rolled back. */
  async turn(): Promise<void> {
    const { inner } = this;
    if (inner) inner.waited ??= settlesWithin(inner.ended, PATIENCE_MS);
    if (inner && !(await inner.waited)) this.whole.strangers++;
    this.check();
  }

  /** This level or one around it that is a part of `whole`, and has not been released into another. */
  innermostOf(whole: Level): Level | undefined {
    return this.whole === whole && !this.isKept ? this : this.around?.innermostOf(whole);
  }

  /** Puts a nested transaction in this level's line. */
  queue<T>(runner: QueryRunner, work: () => Promise<T>): Promise<T> {
    const result = this.open(runner, work, this.line);
    this.line = result.catch(() => undefined);
    return result;
  }

  /** Waits for the nested transactions that nobody has awaited. After a failure they stop short. */
  async close(hasFailed: boolean): Promise<void> {
    if (hasFailed) this.reason ??= ROLLED_BACK;
    for (let awaited; awaited !== this.line;) await (awaited = this.line);
    if (!hasFailed) this.check();
  }

  /** Why it takes no more queries, if it or a level around it has been rolled back. */
  refusal(): string | undefined {
    return this.reason ?? this.outer?.refusal();
  }

  private check(): void {
    const refusal = this.refusal();
    if (refusal) throw new Error(refusal);
  }

  private async open<T>(runner: QueryRunner, work: () => Promise<T>, before: unknown): Promise<T> {
    await before;
    // Queries that have had their turn reach the connection first.
    await setImmediate();
    this.check();
    // A level of their own for SAVEPOINT and ROLLBACK TO, since that of a failed `work` is refused.
    const frame = new Level(this);
    const ended = within({ savepoint: frame }, () => frame.bracket(runner, work));
    this.inner = { ended };
    try {
      return await ended;
    } finally {
      frame.isKept = true;
      this.inner = undefined;
    }
  }

  private async bracket<T>(runner: QueryRunner, work: () => Promise<T>): Promise<T> {
    const { whole } = this;
    const { strangers } = whole;
    const level = new Level(this);
    await runner.startTransaction();
    try {
      const result = await within({ savepoint: level }, work);
      await level.close(false);
      await runner.commitTransaction();
      level.isKept = true;
      return result;
    } catch (error) {
      await level.close(true);
      await runner.rollbackTransaction().catch(() => (whole.reason ??= ROLLED_BACK));
      if (whole.strangers > strangers) whole.reason ??= STRANGER_UNDONE;
      throw error;
    }
  }
}

/** Runs the work of an outermost transaction, which must not end while a nested one is open. */
export async function asWhole<T>(runner: QueryRunner, work: () => Promise<T>): Promise<T> {
  try {
    const result = await work();
    await wholes.get(runner)?.close(false);
    return result;
  } catch (error) {
    await wholes.get(runner)?.close(true);
    throw error;
  }
}
