import { Logger } from '@nestjs/common';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Environment } from '../../settings/environment.js';
import { LoopStalls } from '../../execution/loop-stalls.js';
import { JobSettings } from '../job-settings.js';
import { LeaseKeeper } from './lease-keeper.js';

const HOUR = 3_600_000;
const MINE = { origin: 1, epoch: '1', mine: true, freeForMs: null, now: HOUR };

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
    async release() {},
  };
  const holder = {
    assigned: () => new Set([1, 2]),
    onAcquired() {},
    vacate: vi.fn(() => ({
      ready: Promise.resolve(),
      ended: Promise.resolve(),
      busyGroups: () => [],
    })),
  };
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

test('when the clock steps ahead the others get time to renew, and health names a step back', async () => {
  const { keeper, postgres, table, holder } = await startKeeper();
  const lapsed = { origin: 2, epoch: '2', mine: false, freeForMs: HOUR, released: false };

  postgres.leases = [{ ...MINE, now: 2 * HOUR }, lapsed];
  await vi.advanceTimersByTimeAsync(500);
  expect(keeper.clock.problem()).toBeUndefined();
  postgres.leases = [{ ...MINE, now: HOUR }];
  await vi.advanceTimersByTimeAsync(500);

  expect(table.acquire).not.toHaveBeenCalled();
  expect(holder.vacate).not.toHaveBeenCalled();
  expect(keeper.clock.problem()).toMatch(/stepped back by 3600 s/);

  postgres.leases = [{ ...MINE, now: 2 * HOUR }];
  await vi.advanceTimersByTimeAsync(500);
  expect(keeper.clock.problem()).toBeUndefined();
});

test('an adopted origin gets a second of work before it goes to its assignee', async () => {
  const { keeper, postgres, holder } = await startKeeper();

  postgres.leases.push({ origin: 3, epoch: '3', mine: true, freeForMs: null, wanted: true });
  await vi.advanceTimersByTimeAsync(1000);
  const lease = keeper.get(3);
  expect(lease).toBeDefined();

  await vi.advanceTimersByTimeAsync(300);
  expect(holder.vacate).toHaveBeenCalledExactlyOnceWith([lease], Infinity);
});

test('health is quiet during a handover, and says when the leases have run out', async () => {
  const { keeper, postgres, outage } = await startKeeper();

  postgres.leases = [{ ...MINE, mine: false }];
  await vi.advanceTimersByTimeAsync(3000);
  expect(keeper.problem()).toBeUndefined();

  await outage(5500);
  expect(keeper.problem()).toBe('has had no lease for 2 s, so no job starts here: Down');
});
