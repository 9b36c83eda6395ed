import type { DataSource } from 'typeorm';
import type { StatementPool } from '../../database/statement-pool.js';
import type { TransactionBuffers } from '../enqueue/transaction-buffers.js';
import type { Line, SharedCommit } from './shared-commit.js';

/** How long a type's jobs commit apart after one has kept its neighbours waiting. */
const APART_MS = 5000;

/** Lends the service's connections to handlers. */
export class Connections {
  private readonly lines = new Map<string, ConnectionLine>();

  constructor(
    readonly dataSource: DataSource,
    readonly library: StatementPool,
    readonly buffers: TransactionBuffers,
    private readonly poolSize: number,
  ) {}

  /**
   * One type gets at most half of the pool. The rest is left for other types and for requests.
   */
  lineFor(type: string): ConnectionLine {
    let line = this.lines.get(type);
    if (!line) this.lines.set(type, (line = new ConnectionLine(Math.max(1, this.poolSize >> 1))));
    return line;
  }

  /** Whether the app has subscribers that run inside a transaction, at its start or its end. */
  hasHooksInside(): boolean {
    return this.dataSource.subscribers.some(
      (it) =>
        it !== this.buffers && ('afterTransactionStart' in it || 'beforeTransactionCommit' in it),
    );
  }
}

interface Waiter {
  transaction: { readonly shares: boolean };
  admit(commit?: SharedCommit): void;
}

/** Where one type's transactions wait for a connection, or for a place in another's commit. */
export class ConnectionLine implements Line {
  private readonly waiting: Waiter[] = [];
  private apartUntil = 0;

  constructor(private free: number) {}

  /** Resolves with the commit to join. With none, the caller takes a connection, and must `leave`. */
  enter(transaction: Waiter['transaction']): Promise<SharedCommit | undefined> | undefined {
    if (this.free === 0) return new Promise((admit) => this.waiting.push({ transaction, admit }));
    this.free--;
    return undefined;
  }

  leave(): void {
    const next = this.waiting.shift();
    if (next) next.admit();
    else this.free++;
  }

  offer(commit: SharedCommit): boolean {
    if (!this.waiting[0]?.transaction.shares || performance.now() < this.apartUntil) return false;
    this.waiting.shift()?.admit(commit);
    return true;
  }

  stalled(): void {
    this.apartUntil = performance.now() + APART_MS;
  }
}
