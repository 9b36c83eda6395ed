import { Injectable } from '@nestjs/common';
import { LibraryPool } from '../database/library-pool.js';
import type { Send } from '../execution/stamp.js';
import { IdempotencySettings } from './idempotency-settings.js';

/** The digests of a key in its scope and of its input, and the id of one try at the request. */
export type Entry = [id: Buffer, input: Buffer, attempt: string];

const PAGE = 1000;
const EXPIRED = "stored_at < now() - $1 * interval '1 ms'";

const FIND = {
  name: 'find request',
  text: `
    WITH expired AS (DELETE FROM waybill.request WHERE id = $2 AND ${EXPIRED})
    SELECT input, answer FROM waybill.request WHERE id = $2 AND NOT (${EXPIRED})`,
};

// The primary key is what makes a request act once: of two attempts, only one gets a row back.
const STORE = {
  name: 'store request',
  text: `
    INSERT INTO waybill.request AS it (id, input, attempt, answer) VALUES ($1, $2, $3, $4)
    ON CONFLICT (id) DO UPDATE SET answer = coalesce(excluded.answer, it.answer)
    WHERE it.attempt = excluded.attempt RETURNING attempt`,
};

const ANSWER = {
  name: 'answer request',
  text: 'UPDATE waybill.request SET answer = $3 WHERE id = $1 AND attempt = $2',
};

const EXPIRE = {
  name: 'expire requests',
  text: `
    DELETE FROM waybill.request WHERE id = ANY (ARRAY(
      SELECT id FROM waybill.request WHERE ${EXPIRED} ORDER BY stored_at LIMIT ${PAGE} FOR UPDATE SKIP LOCKED
    )) RETURNING true`,
};

/** The keys that are spent. One with no answer has committed, and has yet to answer or never will. */
@Injectable()
export class StoredRequests {
  private readonly keepMs: number;

  constructor(
    private readonly pool: LibraryPool,
    settings: IdempotencySettings,
  ) {
    this.keepMs = settings.IDEMPOTENCY_RETENTION;
  }

  async find(id: Buffer): Promise<{ input: Buffer; answer: string | null } | undefined> {
    return (await this.pool.run<{ input: Buffer; answer: string }>(FIND, [this.keepMs, id]))[0];
  }

  /** In the request's own transaction. False if another attempt has the key. */
  async storeKey(send: Send, entry: Entry): Promise<boolean> {
    return (await send(STORE.text, [...entry, null])).length > 0;
  }

  /** Spends the key, if the request has committed nothing. */
  async storeAnswer(entry: Entry, answer: string | undefined): Promise<void> {
    await this.pool.run(STORE, [...entry, answer]);
  }

  async storeAnswerIfSpent([id, , attempt]: Entry, answer: string | undefined): Promise<void> {
    await this.pool.run(ANSWER, [id, attempt, answer]);
  }

  /** Tells whether there may be more. */
  async expire(): Promise<boolean> {
    return (await this.pool.run(EXPIRE, [this.keepMs])).length === PAGE;
  }
}
