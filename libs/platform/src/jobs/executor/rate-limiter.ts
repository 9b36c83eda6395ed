/** A token bucket for one instance's share of a service's rate. */
export class RateLimiter {
  private tokens = 1;
  private filledAt: number | undefined;

  constructor(
    private readonly limit: { jobs: number; perMs: number },
    private readonly share: () => number,
  ) {}

  /** How many jobs may start at the time `now`. */
  available(now: number): number {
    const rate = this.ratePerMs();
    // Saving up at most a tenth of a second keeps the pace even, also after a quiet spell.
    const capacity = Math.max(1, rate * 100);
    this.tokens = Math.min(capacity, this.tokens + rate * (now - (this.filledAt ?? now)));
    this.filledAt = now;
    return Math.floor(this.tokens);
  }

  spend(jobs: number): void {
    this.tokens -= jobs;
  }

  /** When to look again. The share may change meanwhile, so never more than a second. */
  millisUntilNext(): number {
    return Math.min(1000, Math.ceil((1 - this.tokens) / this.ratePerMs()));
  }

  private ratePerMs(): number {
    return (this.limit.jobs * this.share()) / this.limit.perMs;
  }
}
