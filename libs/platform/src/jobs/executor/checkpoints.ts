import type { JsonCodec } from '../../util/json-codec.js';
import type { Checkpoints, TransactionArgs, Work } from '../job-context.js';
import type { Job } from '../job.js';

/** What a checkpoint needs of the call that takes it. */
export interface CheckpointedCall {
  /** Runs a transaction that stores `cursor()`, and calls `onCommit` before the job goes on. */
  commitPart<T>(args: TransactionArgs<T>, cursor: () => string, onCommit: () => void): Promise<T>;
}

/** The checkpoints of one attempt. It keeps `job` as the table has it. */
export class AttemptCheckpoints implements Checkpoints {
  /** Whether a checkpoint has changed the cursor. One that repeats it shows no progress. */
  hasMoved = false;

  private readonly calledAt = performance.now();

  constructor(
    private readonly job: Job,
    private readonly codec: JsonCodec<unknown>,
    private readonly call: CheckpointedCall,
  ) {}

  /** Whether the call has got on or has outlived a timeout, and so is not what kills its process. */
  isHarmless(timeoutMs: number): boolean {
    return this.hasMoved || performance.now() - this.calledAt > timeoutMs;
  }

  get cursor(): unknown {
    return this.job.cursor ? this.codec.decode(this.job.cursor) : undefined;
  }

  take<T>(cursorAfter: (result: T) => unknown, ...args: TransactionArgs<T>): Promise<T> {
    const given = args.at(-1) as Work<T>;
    let cursor = '';
    const work: Work<T> = async (tx) => {
      const result = await given(tx);
      cursor = this.codec.encode(cursorAfter(result));
      return result;
    };
    const own: TransactionArgs<T> = args.length === 1 ? [work] : [args[0], work];
    return this.call.commitPart(
      typeof given === 'function' ? own : args,
      () => cursor,
      () => this.note(cursor),
    );
  }

  private note(cursor: string): void {
    const { job } = this;
    job.checkpoints = (job.checkpoints ?? 0) + 1;
    if (cursor === job.cursor) return;
    this.hasMoved = true;
    Object.assign(job, { cursor, attempts: 0, starts: 0 });
  }
}
