import { describeError } from '../../util/errors.js';
import { settlesWithin } from '../../util/promises.js';

const PATIENCE_MS = 3000;

/** What a server answered, or why it did not. */
export type Answer<T> = { value: T; problem?: never } | { value?: never; problem: string };

/**
 * Asks a server that may hang, and always has an answer in time. Callers share the question that is
 * under way, so a frozen server holds one connection however often the console reads.
 */
export class Probe<T> {
  private underWay: Promise<Answer<T>> | undefined;

  constructor(private readonly question: () => Promise<T>) {}

  ask(): Promise<Answer<T>> {
    return (this.underWay ??= this.askAnew());
  }

  private async askAnew(): Promise<Answer<T>> {
    const answer = this.question()
      .then(
        (value) => ({ value }),
        (error: unknown) => ({ problem: describeError(error) }),
      )
      .finally(() => (this.underWay = undefined));
    if (await settlesWithin(answer, PATIENCE_MS)) return answer;
    return { problem: `no answer within ${PATIENCE_MS / 1000} s` };
  }
}
