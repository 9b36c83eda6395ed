import { Operator } from '@app/platform/ops';
import { expect, onTestFinished, test } from 'vitest';
import { Latest, world } from '../fixtures.js';
import { button, confirm, desk, open, page, region } from './page.js';

const rowsOf = (name: string) => region(name).getByRole('row').filter({ hasText: 'Details' });
const numbered = (length: number) => Array.from({ length }, (_, n) => `no order ${n}.`);

test("all of a key's dead letters are reached on its page, and by the filter", async () => {
  await desk.bury(numbered(25), 'Truck-7');
  await desk.bury(['no order 99.']);
  await open('#group=Truck-7');
  await page.getByRole('heading', { name: 'Dead letters 25 jobs' }).waitFor();
  await button('Next').click();
  await region('desk').getByText('no order 14.').waitFor();
  await button('Next').click();
  await region('desk').getByText('no order 0.').waitFor();
  expect(await rowsOf('desk').count()).toBe(5);
  expect(await button('Next').isDisabled()).toBe(true);

  await page.getByRole('link', { name: /^Failures/ }).click();
  await page.getByLabel('Filter').fill('truck-7');
  await page.getByRole('button', { name: '25 jobs' }).click();
  await button('Next').click();
  await page.getByText('no order 0.').waitFor();
  expect(await rowsOf('Dead letters').count()).toBe(5);
});

test('Back from a group returns to the list as it was left', async () => {
  await desk.bury(['wanted', 'other']);
  await open('#failures');
  await page.getByRole('article', { name: 'other' }).waitFor();
  await page.getByLabel('Filter').fill('want');
  await page.getByRole('article', { name: 'other' }).waitFor({ state: 'detached' });
  await page.getByRole('button', { name: '1 job wanted' }).click();
  await page.getByRole('link', { name: 'z', exact: true }).click();
  await region('desk').waitFor();
  await page.goBack();
  await page.getByRole('link', { name: 'z', exact: true }).waitFor();
  expect(await page.getByLabel('Filter').inputValue()).toBe('want');
  expect(await page.getByRole('article').count()).toBe(1);

  await page.getByRole('link', { name: /^Failures/ }).click();
  await page.getByRole('article', { name: 'other' }).waitFor();
  expect(await page.getByLabel('Filter').inputValue()).toBe('');
});

test('neither Forward nor a reload asks again about an action', async () => {
  await desk.enqueue({ group: 'a', n: 1, error: 'boom' });
  await open('#failures');
  await button('Skip all').click();
  await confirm('Skip').click();
  await page.getByText('Skipped 1 job.').waitFor();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.goForward();
  await button('Discard all').click();
  await confirm('Discard').waitFor();
  expect(await page.locator('dialog').count()).toBe(1);

  await page.reload();
  await button('Discard all').waitFor();
  expect(await page.locator('dialog').count()).toBe(0);
});

test('a skip shows each error that it covers, and leaves a job that has another by then', async () => {
  const errors = ['bank said 402', 'bank said 503', 'bank said 503', 'bank said 503'];
  await desk.enqueue(...errors.map((error, n) => ({ group: `g${n}`, n, error })));
  await open('#failures');
  await button('Skip all').click();
  const dialog = page.getByRole('dialog', { name: 'Skip 4 jobs?' });
  expect(await dialog.locator('pre').innerText()).toBe('3 × bank said 503\n1 × bank said 402');
  await desk.sql(`UPDATE waybill.job SET error = 'bank said 409' WHERE group_key = 'g3'`);
  await confirm('Skip').click();
  await page.getByText('Skipped 3 jobs. 1 job had moved on').waitFor();
});

test('a group whose job is replaced keeps failing since its first failure, and is retried', async () => {
  const { app, dataSource, jobs } = desk.first;
  const enqueue = (n: number, ...groups: string[]) =>
    dataSource.transaction(async (tx) => {
      for (const group of groups) await jobs.enqueue(tx, Latest, { group, n });
    });
  const count = async (where: string) =>
    (await desk.sql(`SELECT FROM waybill.job WHERE ${where}`)).length;
  await enqueue(1, 'a', 'b', 'c');
  await expect.poll(() => count('error IS NOT NULL')).toBe(3);
  await desk.sql("UPDATE waybill.job SET failing_since = failing_since - interval '3 h'");
  await open('#failures');
  await button('Retry all').click();
  await page.getByRole('dialog', { name: 'Retry 3 jobs?' }).waitFor();

  // Meanwhile an unlisted group fails, and each listed job is replaced by one that is still running.
  await enqueue(1, 'unlisted');
  await expect.poll(() => count('error IS NOT NULL')).toBe(4);
  let resolve = () => {};
  world.latestWaitsFor = new Promise<void>((done) => (resolve = done));
  onTestFinished(() => resolve());
  await enqueue(2, 'a', 'b', 'c');
  const listed = await desk.sql("SELECT id FROM waybill.job WHERE group_key <> 'unlisted'");
  await app.get(Operator).retry({ ids: listed.map(({ id }) => id) }, 'ada');
  await expect.poll(() => count('true')).toBe(4);

  await confirm('Retry').click();
  await page.getByText('Retried 3 jobs.', { exact: true }).waitFor();
  resolve();
  await page.getByRole('button', { name: '4 jobs' }).click();
  await expect.poll(() => rowsOf('Retrying').filter({ hasText: '3 h ago' }).count()).toBe(3);
});
