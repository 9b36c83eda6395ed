// A part of upgrade.spec.ts: a recorded timer is still found by its key, in whatever state it is.
import { expect, test } from 'vitest';
import { call, type App } from './support/lab.js';
import { jobsOf } from './support/system.js';

export function timerTests(stored, opened: () => { ledger: App; entries }) {
  const timersTo = (fate: string) => stored.timers.filter((it) => it.fate === fate);
  const order = (it: object) => call(`${opened().ledger.url}/orders`, [it]);
  const act = (action: string, id: string) =>
    call(`${opened().ledger.url}/ops/actions/${action}`, { id });
  const jobs = (group: string) => jobsOf(opened().ledger, { group });
  /** Less the job that held up the group, which has the number 0. */
  const fired = async (group: string) => (await opened().entries(group)).filter(({ n }) => n > 0);

  /** Lets the group go on, and returns the numbers of all that it has run once it is empty. */
  async function finish({ state, item }) {
    const blocker = stored.jobs.find((it) => it.group === item.key && it.state === 'blocked');
    if (state === 'waiting') await act('retry', blocker.id);
    await expect.poll(() => jobs(item.key)).toEqual([]);
    return (await fired(item.key)).map(({ n }) => n);
  }

  test('one that fell due fires once, with its payload and its context', async () => {
    const [{ id, item, context }] = timersTo('fire');
    const whole = { job: id, payload: JSON.stringify(item), context: JSON.stringify(context) };
    await expect.poll(() => fired(item.key)).toMatchObject([whole]);
  });

  test.each<any>(timersTo('cancel'))('one that is $state can be cancelled', async (timer) => {
    await order({ to: 'cancel', key: timer.key });
    expect(await finish(timer)).toEqual([]);
  });

  test.each<any>(timersTo('replace'))('one that is $state can be replaced', async (timer) => {
    await order({ to: 'step', key: timer.key, item: { key: timer.item.key, n: 2 } });
    expect(await finish(timer)).toEqual([2]);
  });

  test.each<any>(timersTo('keep'))('one that is $state can be kept', async (timer) => {
    const { id, key, item, state } = timer;
    await order({ to: 'step', key, item: { key: item.key, n: 2 }, existing: 'keep' });
    expect(
      (await jobs(item.key)).filter((it) => it.id === id || it.state !== 'blocked'),
    ).toMatchObject([{ id, state }]);
    if (state === 'delayed') return;
    if (state !== 'waiting') await act('retry', id);
    expect(await finish(timer)).toEqual([1]);
  });

  test('a dead one has ended, and runs when it is replayed', async () => {
    const [timer] = timersTo('replay');
    await order({
      to: 'chore',
      key: timer.key,
      item: { key: timer.item.key, n: 2 },
      existing: 'keep',
    });
    await expect.poll(() => fired(timer.item.key)).toHaveLength(1);
    await act('replay', timer.id);
    expect(await finish(timer)).toEqual([2, 1]);
  });
}
