import { expect, test } from 'vitest';
import { Work, world } from '../fixtures.js';
import { button, confirm, desk, gateway, open, page, region } from './page.js';

const MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>';

test('failures are gathered by error and shown as text, and a retry of all asks first', async () => {
  await desk.enqueue(
    { group: 'a', n: 1, error: MARKUP },
    { group: 'b', n: 1, error: MARKUP },
    { group: 'c', n: 1, error: 'flaky network' },
    { group: 'a', n: 2 },
  );
  await open('#failures');
  await region('Retrying').getByText('flaky network').waitFor();
  const blocked = region('Blocked');
  await blocked.getByRole('button', { name: `2 jobs ${MARKUP}` }).click();
  await blocked.getByRole('link', { name: 'a', exact: true }).waitFor();
  await blocked.getByRole('button', { name: 'Details' }).first().click();
  await page.getByRole('dialog').getByText('"n":1').waitFor();
  expect(await page.locator('img, b').count()).toBe(0);
  await page.keyboard.press('Escape');

  world.broken = false;
  await blocked.getByRole('button', { name: 'Retry all' }).click();
  await button('Cancel').click();
  expect(await desk.sql("SELECT FROM waybill.job WHERE run_at = 'infinity'")).toHaveLength(2);
  await blocked.getByRole('button', { name: 'Retry all' }).click();
  await confirm('Retry').click();
  await page.getByText('Retried 2 jobs.').waitFor();
  await expect.poll(() => (world.handled as string[]).toSorted()).toEqual(['a1', 'a2', 'b1']);
  await blocked.waitFor({ state: 'detached' });
});

test('by keyboard alone: find a group, skip its job and replay it', async () => {
  const group = 'x/y?z#1 & ü';
  await desk.enqueue({ group, n: 1, error: 'boom' }, { group, n: 2 });
  await open('#failures');
  await region('Blocked').waitFor();
  const tabTo = async (name: string) => {
    await button(name).waitFor();
    await expect
      .poll(async () => {
        await page.keyboard.press('Tab');
        return page.evaluate('document.activeElement.textContent');
      })
      .toBe(name);
    await page.keyboard.press('Enter');
  };
  const agree = async () => {
    await button('Cancel').waitFor();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
  };
  await page.keyboard.press('/');
  await page.keyboard.type(`${group}\n`);
  await page.getByRole('heading', { name: 'Queue default 2 jobs' }).waitFor();

  await tabTo('Skip');
  await agree();
  await expect.poll(() => world.handled).toEqual([`${group}2`]);
  world.broken = false;
  await tabTo('Replay');
  await agree();
  await expect.poll(() => world.handled).toEqual([`${group}2`, `${group}1`]);
  await region('desk').waitFor({ state: 'detached' });
});

test('an invalid message holds its key until a retry can read it', async () => {
  await desk.send('k', { key: 'k', n: -1 }, { key: 'k', n: 2 });
  await open('#group=k');
  const held = page.getByRole('row', { name: /too low/ });
  await held.getByText('Blocked').waitFor();
  await page.getByRole('heading', { name: 'Queue default 2 jobs' }).waitFor();
  expect(world.handled).toEqual([]);

  world.broken = false;
  await held.getByRole('button', { name: 'Retry' }).click();
  await confirm('Retry').click();
  await expect.poll(() => world.handled).toEqual(['k-1', 'k2']);
});

test('a skipped invalid message lets its key go on, and its replay says why it stays dead', async () => {
  await open('#failures');
  await page.getByText('Nothing is failing').waitFor();
  await desk.send('k', '{"key":"k","n":"one"}', { key: 'k', n: 2 });
  await region('Blocked').getByRole('button', { name: 'Skip all' }).click();
  await confirm('Skip').click();
  await expect.poll(() => world.handled).toEqual(['k2']);

  await region('Dead letters').getByRole('button', { name: '1 job' }).click();
  await region('Dead letters').getByRole('button', { name: 'Details' }).click();
  await page.getByText(/^orders-\w+, partition \d, offset \d+$/).waitFor();
  expect(await page.getByLabel('Payload').innerText()).toBe('{"key":"k","n":"one"}');
  await page.getByRole('dialog').getByRole('button', { name: 'Replay' }).click();
  await confirm('Replay').click();
  await page.getByText(/1 message stayed dead: .*number/).waitFor();
});

test('a discard warns first, and deletes one dead letter or a set and no other', async () => {
  await desk.bury(['no order 1', 'no order 2', 'no order 3', 'other']);
  const left = async () =>
    (await desk.sql('SELECT error FROM waybill.dead_job ORDER BY seq')).map((it) => it.error);
  await open('#failures');
  const set = page.getByRole('article', { name: 'no order' });
  await set.getByRole('button', { name: '3 jobs' }).click();
  const discardOne = () =>
    set.getByRole('row', { name: 'no order 2' }).getByRole('button', { name: 'Discard' }).click();

  await discardOne();
  await page
    .getByRole('dialog', { name: 'Discard 1 job?' })
    .getByText('deleted for good')
    .waitFor();
  await button('Cancel').click();
  expect(await left()).toHaveLength(4);
  await discardOne();
  await confirm('Discard').click();
  await page.getByText('Discarded 1 job.').waitFor();
  expect(await left()).toEqual(['no order 1', 'no order 3', 'other']);

  await set.getByRole('button', { name: 'Discard all' }).click();
  await confirm('Discard').click();
  await page.getByText('Discarded 2 jobs.').waitFor();
  expect(await left()).toEqual(['other']);
});

test('an action takes the jobs that its dialog counted, and none that fail alike later', async () => {
  await desk.enqueue({ group: 'seen', n: 1, error: 'no order 1' });
  await open('#failures');
  await button('Skip all').click();
  const dialog = page.getByRole('dialog', { name: 'Skip 1 job?' });
  await dialog.waitFor();
  const later = [1, 1, 1, 2, 3, 4].map((n, at) => ({ group: `g${at}`, n, error: `no order ${n}` }));
  await desk.enqueue(...later);
  await page.getByText('7 jobs').waitFor();
  await dialog.getByRole('button', { name: 'Skip' }).click();
  await page.getByText('Skipped 1 job.').waitFor();
  expect(await desk.sql('SELECT group_key FROM waybill.dead_job')).toEqual([{ group_key: 'seen' }]);
});

test('an action that hangs offers no Cancel, times out, and does not run later', async () => {
  await desk.enqueue({ group: 'a', n: 1, error: 'boom' });
  await open('#group=a');
  const lock = desk.first.dataSource.createQueryRunner();
  await lock.query(
    'BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0; SELECT FROM waybill.job FOR UPDATE',
  );
  try {
    await page.getByText('Live', { exact: true }).waitFor();
    await button('Skip').click();
    await confirm('Skip').click();
    await page.getByText('closing this does not take it back').waitFor();
    expect(await button('Cancel').count()).toBe(0);
    await button('Close').click();
    await page.getByText('The action timed out, and will not run later on 1 job.').waitFor();
  } finally {
    await lock.query('COMMIT').finally(() => lock.release());
  }
  // This waits its turn behind any statement that still wants the row.
  expect(await desk.sql('SELECT FROM waybill.job FOR UPDATE')).toHaveLength(1);
});

test("another site's page cannot trigger an action", async () => {
  await desk.enqueue({ group: 'a', n: 1, error: 'boom' });
  // The service's port is another origin than the gateway's.
  await page.goto(`${desk.url}/health/live`);
  const url = `${gateway.url}/console/api/desk/actions/skip`;
  const refusal = page.waitForResponse(url);
  await page.evaluate(async (target) => {
    const body = '{"error":"boom"}';
    await fetch(target, { method: 'POST', body, mode: 'no-cors' }).catch(() => undefined);
    const headers = { 'content-type': 'application/json' };
    await fetch(target, { method: 'POST', body, headers }).catch(() => undefined);
  }, url);
  expect((await refusal).status()).toBe(403);
  expect(await desk.sql('SELECT FROM waybill.dead_job')).toEqual([]);
});

test('a type is paused and resumed, and a job behind one of its jobs says what it waits for', async () => {
  await open();
  await region('Job types').getByRole('button', { name: 'Pause work of desk' }).click();
  await confirm('Pause').click();
  await page.getByText('work is paused.').waitFor();
  await desk.enqueue({ group: 'a', n: 1 });
  await desk.sql(`UPDATE waybill.job SET tenant = 'acme'`);
  await desk.first.dataSource.transaction((tx) =>
    desk.first.jobs.enqueue(tx, { ...Work, type: 'latest' }, { group: 'a', n: 2 }),
  );

  await open('#group=a');
  await page.getByRole('row', { name: /^latest waits for a pause .*ahead of it/ }).waitFor();
  await page
    .getByRole('row', { name: /^work waits for a pause/ })
    .getByText('Details')
    .click();
  await page.getByRole('dialog').getByText('acme').waitFor();
  await button('Close').click();
  await button('Resume work of desk').click();
  await confirm('Resume').click();
  await expect.poll(() => world.handled).toEqual(['a1']);
});
