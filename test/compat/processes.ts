// A part of upgrade.spec.ts: recorded processes go on, and their early messages keep their order.
import { expect, test } from 'vitest';
import { call, type App, type Lab } from './support/lab.js';
import { errandOf, jobsOf, sendNotes } from './support/system.js';

export function processTests(stored, opened: () => { ledger: App; lab: Lab; shiftMs: number }) {
  const read = (id: string) => errandOf(opened().ledger, id);
  const send = (...notes: { key: string; n: number; text?: string }[]) =>
    sendNotes(opened().lab, notes);
  const jobs = (group: string, state?: string) => jobsOf(opened().ledger, { group, state });
  const expectSteps = (id: string, ...steps: string[]) =>
    expect.poll(async () => (await read(id)).state?.steps).toEqual(steps);

  async function act(action: string, group: string, state: string) {
    const [{ id }] = await jobs(group, state);
    const result = await call(`${opened().ledger.url}/ops/actions/${action}`, { id });
    expect(result).toMatchObject({ changed: 1 });
  }

  test.each(['let-in', 'to-close', 'ended'])('%s reads as it did', async (id) => {
    const { startedAt, endedAt, ...rest } = stored.errands[id];
    const shifted = (time: string | null) =>
      time && new Date(Date.parse(time) + opened().shiftMs).toISOString();
    expect(await read(id)).toEqual({
      ...rest,
      startedAt: shifted(startedAt),
      endedAt: shifted(endedAt),
    });
  });

  test('one that was starting takes its first step, and then its messages', async () => {
    await expectSteps('starting', 'started', 'note 1', 'note 2');
  });

  test('a timer that fell due fires once', async () => {
    await expectSteps('nudged', 'opened', 'nudged');
  });

  test('a step replaces a recorded timer, and the end cancels one', async () => {
    await send({ key: 'to-hurry', n: 2, text: 'hurry' }, { key: 'to-close', n: 2, text: 'close' });
    await expectSteps('to-hurry', 'opened', 'note 1', 'note 2', 'expired hurried');
    await expectSteps('to-close', 'opened', 'note 1', 'note 2');
    expect([...(await jobs('to-hurry')), ...(await jobs('to-close'))]).toEqual([]);
  });

  test('one that has ended is not started again, and takes late messages', async () => {
    await send({ key: 'ended', n: 0 }, { key: 'ended', n: 3 });
    await expectSteps('ended', 'opened', 'note 1', 'note 2', 'late 3');
  });

  test('early messages run after the start, before newer ones', async () => {
    await send({ key: 'early', n: 4 }, { key: 'early', n: 0 }, { key: 'early', n: 5 });
    await expectSteps('early', 'opened', ...[1, 2, 3, 4, 5].map((n) => `note ${n}`));
  });

  test('early messages that the start had let in keep their order', async () => {
    await act('retry', 'let-in', 'blocked');
    await expectSteps('let-in', 'opened', 'note 1', 'note 2', 'note 3');
  });

  test('early messages that had joined the group behind a newer one run before it', async () => {
    await act('retry', 'early-overtaken', 'blocked');
    await expectSteps('early-overtaken', 'started', 'note 1', 'note 2', 'note 3');
  });

  test.each(['early-dead', 'early-expiring'])(
    'the message of %s is a dead letter, which can be replayed after the start',
    async (key) => {
      await expect.poll(() => jobs(key)).toMatchObject([{ state: 'dead' }]);
      await send({ key, n: 0 });
      await expectSteps(key, 'opened');
      await act('replay', key, 'dead');
      await expectSteps(key, 'opened', 'note 1');
    },
  );
}
