import { withContext } from '@app/platform/app';
import { Operator } from '@app/platform/ops';
import { expect, test } from 'vitest';
import { flawsOf } from './appearance.js';
import { button, desk, open, page, region } from './page.js';

async function search(text: string) {
  await page.getByRole('search').getByRole('searchbox').fill(text);
  await page.keyboard.press('Enter');
}

const rows = () => region('Timeline').getByRole('listitem');

test("a key, a job's id and a correlation id each lead to a chain, and to a message's value", async () => {
  const { dataSource, outbox } = desk.first;
  const id = await withContext({ 'x-correlation-id': 'call <b>7' }, () =>
    dataSource.transaction((tx) => outbox.publish(tx, desk.topic, { key: 'spaced ', n: 7 })),
  );
  await open('#group=nobody');
  await region('No job has this key').getByText('The key is a different one.').waitFor();
  const chain = page.getByRole('group', { name: 'Chain' }).getByRole('link');

  for (const [text, heading, entries] of [
    ['spaced ', 'Group spaced', 2],
    ['call <b>7', 'Correlation id call <b>7', 2],
    [` ${id} `, `Job ${id}`, 1],
  ] as const) {
    await search(text);
    await page.getByRole('heading', { name: heading }).waitFor();
    await expect.poll(() => rows().count()).toBe(entries);
    await expect.poll(() => chain.count()).toBe(2);
  }

  await page.getByText(/^History reaches back to \d/).waitFor();
  await chain.last().click();
  await region('Cause and effects').getByText(`publish:${desk.topic.name} in desk`).waitFor();
  await button('Read its value from Kafka').click();
  await page.getByText('{"key":"spaced ","n":7}').waitFor();
  expect(await flawsOf(page)).toEqual([]);
});

test('all of a long history is reached, and its failures and who acted on them at once', async () => {
  await desk.enqueue({ group: 'long', n: 0, error: 'no such customer' });
  await desk.enqueue(...Array.from({ length: 230 }, (_, n) => ({ group: 'long', n })));
  await open('#group=long');
  await region('Timeline').getByText('only the first ones').waitFor();
  await desk.first.app.get(Operator).skip({ error: 'no such customer' }, 'ada');

  await region('Timeline').getByText('Still to end').waitFor({ state: 'detached' });
  await page.getByRole('link', { name: 'Older' }).click();
  await expect.poll(() => rows().count()).toBe(31);
  await region('Keys and their failures').getByRole('link', { name: '1 skipped' }).click();
  await expect
    .poll(() => rows().allInnerTexts())
    .toEqual([expect.stringMatching(/work skipped by ada\s+no such customer/)]);
});
