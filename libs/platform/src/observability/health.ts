import { Injectable } from '@nestjs/common';
import { describeError } from '../util/errors.js';

/** One line of the health report. */
export interface HealthCheck {
  /** Whether a problem should take the instance out of the load balancer. */
  critical: boolean;
  /** Returns the problem, if there is one. */
  check: () => string | undefined | Promise<string | undefined>;
}

/** What `/health/ready` answers. */
export interface HealthReport {
  /** `unavailable` if a critical check has a problem, and `degraded` if only others have. */
  status: 'ok' | 'degraded' | 'unavailable';
  /** `ok` or the problem, by check. */
  checks: Record<string, string>;
}

/** The checks behind `/health/ready`. */
@Injectable()
export class Health {
  private readonly checks = new Map<string, HealthCheck>();

  /**
   * Adds a check, or replaces the one of that name. One that throws has that error as its problem.
   *
   * @example
   * health.register('payments', { critical: false, check: () => this.lastFailure?.message });
   */
  register(name: string, check: HealthCheck): void {
    this.checks.set(name, check);
  }

  /** Runs all checks, side by side. */
  async report(): Promise<HealthReport> {
    const results = await Promise.all(
      [...this.checks].map(async ([name, { critical, check }]) => {
        const problem = await Promise.resolve().then(check).catch(describeError);
        return { name, critical, problem };
      }),
    );
    const failing = results.filter(({ problem }) => problem !== undefined);
    const degraded = failing.length > 0 ? 'degraded' : 'ok';
    return {
      status: failing.some(({ critical }) => critical) ? 'unavailable' : degraded,
      checks: Object.fromEntries(results.map(({ name, problem }) => [name, problem ?? 'ok'])),
    };
  }
}
