import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { openBrowser } from '../support/browser.js';
import { world } from './fixtures.js';
import { buildGateway, JWT, startDesk, tokenFor, type Desk } from './workspace.js';

const MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>';

let desk: Desk;
let startGateway: Awaited<ReturnType<typeof buildGateway>>;
let gateway: { url: string };
let browser: Awaited<ReturnType<typeof openBrowser>>;
let page: (typeof browser)['page'];

const open = async (hash = '', url = gateway.url) => {
  await page.goto('about:blank');
  await page.goto(`${url}/console${hash}`);
};
const button = (name: string) => page.getByRole('button', { name, exact: true });
const region = (name: string) => page.getByRole('region', { name, exact: true });
const confirm = (verb: string) =>
  page.getByRole('dialog', { name: `${verb} ` }).getByRole('button', { name: verb });

beforeAll(async () => {
  [desk, startGateway, browser] = await Promise.all([startDesk(), buildGateway(), openBrowser()]);
  gateway = await startGateway({ desk: desk.url });
  page = browser.page;
});
afterAll(() => browser.close());
beforeEach(() => desk.reset());
afterEach(() => expect(browser.problems).toEqual([]));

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
  await page.getByText('Nothing is pending.').waitFor();
});

test('a refused message shows its source, and its replay says why it stays dead', async () => {
  await open('#failures');
  await page.getByText('Nothing is failing').waitFor();
  await desk.send('k', '{"key":"k","n":"one"}');
  await page.getByRole('button', { name: '1 job' }).click();
  await button('Details').click();
  await page.getByText(/^orders-\w+, partition \d, offset \d+$/).waitFor();
  await page.getByRole('dialog').getByRole('button', { name: 'Replay' }).click();
  await confirm('Replay').click();
  await page.getByText(/1 message stayed dead: .*number/).waitFor();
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

test('it asks for a token with the ops scope, and says when a service or the gateway is down', async () => {
  const instance = await desk.start(JWT);
  const guarded = await startGateway({ desk: await instance.app.getUrl() }, JWT);
  await open('', guarded.url);
  const signIn = async (scope: string) => {
    await page.getByLabel('access token').fill(await tokenFor(scope));
    await button('Open the console').click();
  };
  await signIn('read');
  await page.getByText('The token lacks the scope "ops"').waitFor();
  await signIn('ops');
  await region('Origins of desk').getByText('2 instances').waitFor();

  await instance.stop();
  await page.getByRole('alert').getByText('The desk service is unavailable').waitFor();
  await guarded.stop();
  await page.getByRole('alert').getByText('The gateway does not answer').waitFor();
});

test('a workspace without services says how to add one', async () => {
  await open('', (await startGateway({})).url);
  await page.getByText('No services yet').waitFor();
});
