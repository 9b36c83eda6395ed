import { randomUUID } from 'node:crypto';
import { Injectable, Logger } from '@nestjs/common';
import { ServiceDataSource } from '../database/database.js';
import { within } from '../execution/execution.js';
import type { Send, Stamp } from '../execution/stamp.js';
import { describeError } from '../util/errors.js';
import { answerLost, otherInput, stillRunning } from './refusals.js';
import { RunningKeys } from './running-keys.js';
import { type Entry, StoredRequests } from './stored-requests.js';

export const MAX_ANSWER_BYTES = 1_000_000;

/**
 * A request that has failed may still commit, as after a timeout or from the other branch of a
 * `Promise.all`, and that spends its key too. A timer that it happened to start must not do so for ever.
 */
const LATE_COMMITS_MS = 60_000;

const logger = new Logger('Idempotent');

/** What is the same in a request and its repeats. */
export interface Identity {
  id: Buffer;
  input: Buffer;
  /** Class and method, for the log. */
  owner: string;
}

/** Decides whether a request runs. */
@Injectable()
export class Attempts {
  constructor(
    private readonly dataSource: ServiceDataSource,
    private readonly running: RunningKeys,
    private readonly stored: StoredRequests,
  ) {}

  /** An attempt that the caller must end, or the first answer. Throws if there is to be neither. */
  async begin(identity: Identity): Promise<Attempt | string> {
    // In this order, since an attempt stores its answer before it frees its key.
    const free = await this.running.take(identity.id);
    const first = await this.stored.find(identity.id).catch(async (error: unknown) => {
      await free?.();
      throw error;
    });
    if (free && !first) return new Attempt(this.dataSource, this.stored, identity, free);
    await free?.();
    if (first && !first.input.equals(identity.input)) throw otherInput();
    if (first?.answer) return first.answer;
    throw free ? answerLost() : stillRunning();
  }
}

/** One run of a request's handler. */
export class Attempt implements Stamp {
  private readonly entry: Entry;
  private line: Promise<unknown> = Promise.resolve();
  private isStored = false;
  private dueUntil = Infinity;

  constructor(
    readonly dataSource: object,
    private readonly stored: StoredRequests,
    private readonly identity: Identity,
    private readonly free: () => Promise<void>,
  ) {
    this.entry = [identity.id, identity.input, randomUUID()];
  }

  get isDue(): boolean {
    return !this.isStored && performance.now() < this.dueUntil;
  }

  run<T>(handler: () => T): T {
    return within({ stamp: this }, handler);
  }

  /** In turn, since under a snapshot the second of two parallel transactions would fail on the row. */
  commitWith<T>(send: Send, commit: () => Promise<T>): Promise<T> {
    const committed = this.line.then(async () => {
      if (this.isDue && !(await this.stored.storeKey(send, this.entry))) throw stillRunning();
      const result = await commit();
      this.isStored = true;
      return result;
    });
    this.line = committed.catch(() => undefined);
    return committed;
  }

  /**
   * Keeps the answer and frees the key. A success spends the key in any case. A refusal is kept if
   * the request has committed. A failure never is, as it would hide that commit from the repeat.
   * It does not throw, because the first caller is owed its answer all the same.
   */
  async end(
    outcome: 'success' | 'refusal' | 'failure',
    encode?: () => string | Promise<string>,
  ): Promise<void> {
    this.dueUntil = performance.now() + LATE_COMMITS_MS;
    try {
      if (outcome === 'failure') return;
      const answer = await this.checked(encode).catch((error: unknown) => this.warn(error));
      if (outcome === 'refusal') return await this.stored.storeAnswerIfSpent(this.entry, answer);
      await this.stored.storeAnswer(this.entry, answer);
      this.isStored = true;
    } catch (error) {
      this.warn(error);
    } finally {
      await this.free();
    }
  }

  private async checked(encode?: () => string | Promise<string>): Promise<string | undefined> {
    const answer = await encode?.();
    if (answer && Buffer.byteLength(answer) > MAX_ANSWER_BYTES) throw tooLarge();
    return answer;
  }

  private warn(error: unknown): undefined {
    const reason = describeError(error);
    logger.warn(`The answer of ${this.identity.owner} is not kept for a repeat: ${reason}`);
  }
}

/** A timeout is no verdict on the request, though Nest's exception for it has a status of 408. */
export function isFailure(status: number): boolean {
  return status >= 500 || status === 408;
}

export function tooLarge(): Error {
  return new Error(`it takes over ${MAX_ANSWER_BYTES} bytes`);
}
