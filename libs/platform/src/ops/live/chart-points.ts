import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Backlog } from '../../jobs/upkeep/backlog.js';
import { Loop } from '../../util/loop.js';
import type { HistoryPoint } from '../api/index.js';
import { Rates } from './rates.js';

const STEP_MS = 2000;
const POINTS_KEPT = 300;

/** The last ten minutes, in memory, so that the console's charts do not open empty. */
@Injectable()
export class ChartPoints implements OnApplicationBootstrap, OnModuleDestroy {
  readonly points: HistoryPoint[] = [];

  private readonly loop = new Loop(ChartPoints.name, () => this.step());

  constructor(
    private readonly rates: Rates,
    private readonly backlog: Backlog,
  ) {}

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }

  private async step(): Promise<number> {
    // Steps keep to the wall clock, so that the points of all instances and services line up.
    const tick = Math.round(Date.now() / STEP_MS) * STEP_MS;
    // A rate that cannot be shared expires, and the health check reports the database.
    await this.rates.sample().catch(() => undefined);
    const countsAgeMs = this.backlog.ageMs();
    // Without a count there is nothing to draw, and a zero or a level line would look like good news.
    if (countsAgeMs !== undefined && !this.backlog.loop.problem) {
      this.note(tick / 1000, Math.round(countsAgeMs));
    }
    return Math.max(0, tick + STEP_MS - Date.now());
  }

  private note(time: number, countsAgeMs: number): void {
    const point: HistoryPoint = { time, rate: 0, waiting: 0, oldestSeconds: 0, countsAgeMs };
    for (const { type, total, oldestSeconds } of this.backlog.all()) {
      point.rate += this.rates.of('done', type);
      point.waiting += total;
      point.oldestSeconds = Math.max(point.oldestSeconds, oldestSeconds);
    }
    if (this.points.push(point) > POINTS_KEPT) this.points.shift();
  }
}
