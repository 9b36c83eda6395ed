import { Logger } from '@nestjs/common';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Environment } from '../../settings/environment.js';
import { LoopStalls } from '../executor/loop-stalls.js';
import { JobSettings } from '../job-settings.js';
import { LeaseKeeper } from './lease-keeper.js';

const MINE = { origin: 1, epoch: '1', mine: true, freeForMs: null };

/** A keeper on default settings that holds origin 1, and whose next renewal is about to be due. */
async function startKeeper() {
  Logger.overrideLogger(false);
  vi.useFakeTimers();
  // The longest backoff, and the same in every run.
  vi.spyOn(Math, 'random').mockReturnValue(1);
  const postgres = { isUp: true, leases: [MINE] as object[] };
  const table = {
    renew: async () => (postgres.isUp ? postgres.leases : Promise.reject(new Error('Down'))),
    acquire: vi.fn(async () => 0),
  };
  const holder = { assigned: () => new Set([1]), onAcquired() {}, vacate: vi.fn(async () => {}) };
  const standIn = { beat() {}, renewed() {}, holds: () => false };
  const settings = new JobSettings(new Environment({}));
  const keeper = new LeaseKeeper(
    table as any,
    settings,
    holder,
    standIn as any,
    new LoopStalls(() => []),
  );
  onTestFinished(() => keeper.loop.stop().then(() => void vi.useRealTimers()));
  keeper.loop.start();
  await vi.advanceTimersByTimeAsync(290);

  async function outage(ms: number) {
    postgres.isUp = false;
    await vi.advanceTimersByTimeAsync(ms);
    postgres.isUp = true;
  }
  return { keeper, postgres, table, holder, outage };
}

test.for([1000, 1500, 2000, 2500, 3000])('leases outlast %i ms without Postgres', async (ms) => {
  const { keeper, holder, outage } = await startKeeper();

  await outage(ms);
  for (let waited = 0; waited < 1000; waited += 10) {
    expect(keeper.get(1)).toBeDefined();
    await vi.advanceTimersByTimeAsync(10);
  }

  expect(holder.vacate).not.toHaveBeenCalled();
});

test('after a longer outage, the first instance back gives the others time to renew', async () => {
  const { postgres, table, holder, outage } = await startKeeper();

  await outage(10_000);
  postgres.leases.push({ origin: 2, epoch: '2', mine: false, freeForMs: 7000, released: false });
  await vi.advanceTimersByTimeAsync(700);
  expect(holder.vacate).toHaveBeenCalled();
  expect(table.acquire).not.toHaveBeenCalled();

  await vi.advanceTimersByTimeAsync(500);
  expect(table.acquire).toHaveBeenCalled();
});
