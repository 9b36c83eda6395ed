import { Operator } from '@app/platform/ops';
import { Processes } from '@app/platform/process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { sendRaw } from '../../../libs/platform/src/kafka/client/send-raw.js';
import { startBalancer } from '../../support/balancer.js';
import { Latest, Loan, world } from '../fixtures.js';
import { flawsOf } from './appearance.js';
import { button, confirm, desk, open, page, region, startGateway } from './page.js';

test('the overview shows the flow with its rates, and the origins through a rebalance', async () => {
  await open();
  const origins = region('Origins of desk');
  const shares = () => origins.locator('li strong').allInnerTexts();
  await expect.poll(shares).toEqual(['100']);
  expect(await page.locator('.chart canvas').count()).toBe(3);

  let n = 0;
  const edges = async () => {
    await desk.first.dataSource.transaction((tx) =>
      desk.first.outbox.publish(tx, desk.topic, { key: 'a', n: n++ }),
    );
    return page.locator('.edge').evaluateAll((all) => all.map((it) => it.ariaLabel));
  };
  const second = await desk.start();
  await expect
    .poll(edges, { interval: 200 })
    .toEqual([
      expect.stringMatching(/^desk publishes orders-\w+: (?!0\/s)[\d.]+\/s · outbox \d+$/),
      expect.stringMatching(/^desk consumes orders-\w+: (?!0\/s)[\d.]+\/s · lag \d+$/),
    ]);
  await expect.poll(shares).toEqual(['50', '50']);
  await second.stop();
  await expect.poll(shares).toEqual(['100']);
  await expect.poll(() => world.handled.length).toBe(n);
});

test('the details of a job that was replaced lead to the job that replaced it', async () => {
  const enqueue = (n: number) =>
    desk.first.dataSource.transaction((tx) => desk.first.jobs.enqueue(tx, Latest, { n }));
  await enqueue(1);
  await open('#failures');
  await page.getByRole('button', { name: '1 job' }).click();
  await button('Details').click();
  await page.getByText('{"n":1}').waitFor();
  await enqueue(2);
  await desk.first.app.get(Operator).retry({ error: 'stale' }, 'ada');
  await page.getByText('This newer job has taken the place of').waitFor();
  await page.getByText('{"n":2}').waitFor();
});

test('an invalid message shows every byte, with its key and headers, and Back closes its dialog', async () => {
  const value = Buffer.from('\uFEFF{"n":\0}  ');
  const headers = { 'x-from': 'crm ', 'x-raw': Buffer.from([0xff, 1]) };
  await sendRaw(process.env, desk.topic.name, [{ key: 'odd', value, headers }]);
  await desk.send('empty', Buffer.alloc(0));
  await open('#group=empty');
  await button('Details').click();
  await page.getByText('Empty: 0 bytes.').waitFor();

  await open('#group=odd');
  await button('Details').click();
  const [dialog, payload] = [page.getByRole('dialog'), page.getByLabel('Payload')];
  expect(await payload.innerText()).toBe(String.raw`\ufeff{"n":\0}\x20\x20`);
  expect(await dialog.innerText()).toMatch(
    /Key\s+odd\s+Headers\s+x-from: crm\\x20\s+x-raw: hex ff 01/,
  );
  await button('As hex').click();
  await payload.getByText('0000 ef bb bf 7b').waitFor();
  const [download] = await Promise.all([page.waitForEvent('download'), button('Download').click()]);
  expect(await readFile(await download.path())).toEqual(value);

  await dialog.getByRole('button', { name: 'Skip' }).click();
  await expect.poll(() => dialog.count()).toBe(2);
  for (const left of [1, 0]) {
    await page.goBack();
    await expect.poll(() => dialog.count()).toBe(left);
  }
  expect(page.url()).toMatch(/#group=odd$/);
});

test("a process shows its state, its timers and its end, by the server's clock", async () => {
  const { app, dataSource } = desk.first;
  await dataSource.transaction((tx) =>
    app.get(Processes).start(tx, Loan, 'loan 7', { book: 'Emma' }),
  );
  await open();
  await page.evaluate('{ const { now } = Date; Date.now = () => now() - 600_000; }');
  await page.getByRole('search').getByRole('searchbox').fill('loan 7');
  await page.keyboard.press('Enter');
  const shown = () => region('Process loan').innerText();
  await expect.poll(shown).toMatch(/running[^]*\{"book":"Emma"\}\s+Timer remind is due in 3 d$/);
  await desk.sql('UPDATE waybill.delayed_job SET due_at = now()');
  await expect.poll(shown).toMatch(/Timer remind is due, and is blocked$/);

  world.broken = false;
  await button('Retry').click();
  await confirm('Retry').click();
  await expect.poll(shown).toMatch(/ended (now|\d+ s ago)[^]*\{"book":"Emma"\}$/);
});

test('a new error comes first, and the others are reached by page and by filter', async () => {
  await desk.bury(Array.from({ length: 60 }, (_, n) => `old ${'x'.repeat(n >> 1)}`));
  await open('#failures');
  await page.getByText('Page 1, and 5 older errors').waitFor();
  await desk.bury(['brand new']);
  const rows = page.getByRole('article');
  await expect.poll(() => rows.first().innerText()).toContain('brand new');
  await button('Older').click();
  await expect.poll(() => rows.count()).toBe(6);
  await page.getByLabel('Filter').fill('BRAND');
  await expect.poll(() => rows.allInnerTexts()).toEqual([expect.stringContaining('brand new')]);
});

test.each([
  { colorScheme: 'light', width: 360 },
  { colorScheme: 'dark', width: 1440 },
] as const)(
  'every view fits $width px and meets WCAG AA, $colorScheme',
  async ({ colorScheme, width }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const group = 'long'.repeat(40);
    await desk.enqueue({ group, n: 1, error: `${group} ` }, { group: 'b', n: 1, error: 'flaky' });
    await desk.bury(['gone']);
    const check = async (view: string) => expect(await flawsOf(page), view).toEqual([]);

    await open();
    await region('Totals').getByText('Dead letters 1').waitFor();
    await check('overview');
    await page.getByRole('link', { name: 'Failures' }).click();
    await region('Blocked').getByRole('button', { name: '1 job' }).click();
    await page.getByRole('link', { name: group }).waitFor();
    await page.context().setOffline(true);
    await page.getByText('The gateway is down.').waitFor();
    await check('failures, in an outage').finally(() => page.context().setOffline(false));
    await page.getByRole('link', { name: group }).click();
    await region('desk').waitFor();
    await button('Details').waitFor();
    await check('group');
    await button('Details').click();
    await button('Download').waitFor();
    await check('details');
    await open('#failures');
    await button('Discard all').click();
    await confirm('Discard').waitFor();
    await check('discard');
  },
);

test('a service is not called down because one instance behind its balancer is frozen', async () => {
  const port = Number(new URL(desk.url).port);
  const heard: string[] = [];
  const frozen = createServer(({ url }) => heard.push(url!)).listen(0, '127.0.0.1');
  await once(frozen, 'listening');
  const balancer = await startBalancer([port]);
  const gateway = await startGateway({ desk: balancer.url });
  onTestFinished(async () => {
    balancer.close();
    frozen.close().closeAllConnections();
    await gateway.stop();
  });
  balancer.ports = [(frozen.address() as AddressInfo).port];
  await open('', gateway.url);
  await expect.poll(() => heard).toContain('/ops/status');
  balancer.ports = [port];
  const state = page.getByRole('status', { name: 'State' });
  await state.filter({ hasNotText: 'Connecting' }).waitFor();
  expect(await state.innerText()).not.toBe('Outage');
});

test('a workspace without services says how to add one', async () => {
  await open('', (await startGateway({})).url);
  await page.getByText('No services yet').waitFor();
});

test("the overview shows a long job's progress until it ends", async () => {
  const operator = desk.first.app.get(Operator);
  await desk.store(500);
  await operator.backfill(desk.topic.name, 'ada', { rate: 2 });
  await open();

  const jobs = region('Long jobs');
  await expect
    .poll(() => jobs.innerText())
    .toMatch(/backfill:.*\b[1-9]\d* of 500.*checkpoints, the last/s);
  expect(await jobs.getByRole('progressbar').getAttribute('max')).toBe('500');
  expect(await flawsOf(page)).toEqual([]);
  await operator.stopBackfill(desk.topic.name, 'ada');
  await jobs.waitFor({ state: 'detached' });
  await expect.poll(() => desk.sql('SELECT FROM waybill.job')).toEqual([]);
});
