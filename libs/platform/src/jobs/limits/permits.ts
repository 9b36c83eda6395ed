import { randomUUID } from 'node:crypto';
import type { StatementPool } from '../../database/statement-pool.js';
import { Loop } from '../../util/loop.js';
import type { ResolvedLimit } from '../policy.js';
import { readLedger, swapLedger } from '../sql/swap-ledger.js';
import { HOLD_MS, settle, type Ledger, type Report } from './ledger.js';

/** How soon an instance that waits for nothing says what it has used, and gives back the rest. */
const REPORT_MS = 50;

interface Reading {
  ledger: string | null;
  /** Postgres's time, at some moment between the two of this process's. */
  now: number;
  sentAt: number;
  gotAt: number;
}

/** One instance's part of a limit: the permits that it holds, and the loop that fetches more. */
export class Permits {
  private readonly loop = new Loop('Limits', () => this.step());
  private readonly id = randomUUID().slice(0, 13);
  private reading: Reading | undefined;
  private unused = 0;
  private validUntil = 0;
  /** That with which the permits were asked for. A lower one may not use them. */
  private priority = -Infinity;
  private waiting: number | undefined;
  private askAt = 0;
  /** Spent on jobs whose handler has yet to be called. */
  private starting = 0;
  private spent = 0;
  private readonly begun: [at: number, jobs: number][] = [];
  private justBegun = 0;
  private isStopped = false;

  constructor(
    private readonly pool: StatementPool,
    private readonly name: string,
    private readonly limit: ResolvedLimit,
    private readonly onPermits: () => void,
  ) {
    this.loop.start();
  }

  get problem(): string | undefined {
    return this.loop.problem;
  }

  availableTo(priority: number): number {
    return priority >= this.priority && performance.now() < this.validUntil ? this.unused : 0;
  }

  /** Returns the function to call when the jobs begin, or turn out not to. */
  spend(jobs: number): () => void {
    this.unused -= jobs;
    this.starting += jobs;
    this.spent += jobs;
    return () => {
      // A moment later, by when the handlers are past their guards and pipes.
      if (jobs > 0 && this.justBegun === 0) setImmediate(() => this.noteBegun());
      this.justBegun += jobs;
      jobs = 0;
    };
  }

  /** Says the highest priority that waits for permits, if any does. */
  wait(priority: number | undefined): void {
    if (priority !== undefined && priority > this.priority) this.askAt = 0;
    this.waiting = priority;
    if (priority !== undefined) this.loop.wake(Math.max(0, this.askAt - performance.now()));
  }

  /** If this fails, what the instance holds counts as used. */
  async stop(): Promise<void> {
    this.isStopped = true;
    await this.loop.stop();
    this.noteBegun();
    await this.step().catch(() => undefined);
  }

  private noteBegun(): void {
    if (this.justBegun > 0) this.begun.push([performance.now(), this.justBegun]);
    this.starting -= this.justBegun;
    this.justBegun = 0;
  }

  private async step(): Promise<number> {
    this.askAt = Infinity;
    while (!(await this.exchange()));
    this.onPermits();
    const holds = this.unused + this.starting + this.begun.length > 0;
    return holds || this.waiting !== undefined ? this.millisUntilReport(holds) : Infinity;
  }

  private millisUntilReport(holds: boolean): number {
    return holds ? REPORT_MS : Math.max(1, this.askAt - performance.now());
  }

  /** Tells whether its change of the ledger came first. Permits can be spent meanwhile. */
  private async exchange(): Promise<boolean> {
    const reading = await this.read();
    const sentAt = performance.now();
    const report = this.report(reading, sentAt);
    const { starting, spent } = this;
    const stored = reading.ledger === null ? undefined : (JSON.parse(reading.ledger) as Ledger);
    const { ledger, held, moreInMs } = settle(stored, this.limit, report);
    const text = JSON.stringify(ledger);
    this.reading = undefined;
    const now = await swapLedger(this.pool, this.name, reading.ledger, text);
    if (now === undefined) return false;

    this.reading = { ledger: text, now, sentAt, gotAt: performance.now() };
    this.begun.splice(0, report.begun.length);
    this.spent -= spent;
    this.unused = Math.max(0, held - starting - this.spent);
    this.validUntil = sentAt + HOLD_MS;
    this.priority = report.priority;
    this.askAt = sentAt + moreInMs;
    return true;
  }

  private async read(): Promise<Reading> {
    const sentAt = performance.now();
    // Two clocks drift apart, so an old reading of the other one will not do.
    if (this.reading && sentAt - this.reading.sentAt < HOLD_MS) return this.reading;
    return { ...(await readLedger(this.pool, this.name)), sentAt, gotAt: performance.now() };
  }

  private report(reading: Reading, at: number): Report {
    const waiting = this.isStopped ? undefined : this.waiting;
    // Jobs that keep below the limit get their permits ahead of time.
    const foreseen = this.isStopped ? 0 : 2 * this.spent;
    const priority = waiting ?? this.priority;
    const wants = waiting === undefined ? foreseen : Infinity;
    this.unused = Math.min(wants, this.availableTo(priority));
    return {
      by: this.id,
      now: Math.floor(reading.now + at - reading.gotAt),
      doubtMs: Math.ceil(reading.gotAt - reading.sentAt) + 1,
      begun: this.begun.map(([begunAt, jobs]) => [at - begunAt, jobs]),
      kept: this.unused + this.starting,
      wants: wants + this.starting,
      priority,
      isWaiting: waiting !== undefined,
    };
  }
}
