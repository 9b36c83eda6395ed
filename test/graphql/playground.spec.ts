import { Changes } from '@app/platform/graphql';
import { SignJWT } from 'jose';
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { openBrowser } from '../support/browser.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { type App, type Library, lockTables, startLibrary } from './fixtures/apps.js';
import { Book } from './fixtures/books.js';
import { openTab, resultOf, runExample, textOf } from './fixtures/playground.js';

// The page takes seconds to load, so these tests share it, and each goes on from the one before.
const AUTH_SECRET = 'a secret of at least thirty-two characters';
const bearer = async (expiry: string) => {
  const token = new SignJWT({ iss: 'issuer', aud: 'api', scope: 'books:watch' })
    .setExpirationTime(expiry)
    .setProtectedHeader({ alg: 'HS256' });
  return { Authorization: `Bearer ${await token.sign(Buffer.from(AUTH_SECRET))}` };
};
const MANY = Array.from({ length: 12 }, (_, index) => `ExampleWithALongName${index}`);

let library: Library;
let gateway: App;
let browser: Awaited<ReturnType<typeof openBrowser>>;
let page: Page;
let newer: Page;
let id: string;
let examples: string;

beforeAll(async () => {
  library = await startLibrary(
    { AUTH_MODE: 'jwt', AUTH_SECRET, AUTH_ISSUER: 'issuer', AUTH_AUDIENCE: 'api' },
    await bearer('1h'),
  );
  [id] = await library.addBooks(1);
  examples = `
    # Stays text: </script>
    query Books { books { nodes { ...Title } } }
    fragment Title on Book { title }
    subscription Watch { bookUpdated(id: "${id}") { ...Title } }`;
  gateway = await library.startGateway(
    {},
    { 'apps/books/examples.graphql': `${examples} query Dropped { me }` },
  );
  browser = await openBrowser();
  page = browser.page;
  await page.goto(gateway.url);
});
afterEach(() => expect(browser.problems).toEqual([]));
afterAll(() => browser.close());

/** On the same port, so that the browser takes it for the same site. */
async function restartGateway(env: Record<string, string>, text: string) {
  await gateway.close();
  const PORT = new URL(gateway.url).port;
  gateway = await library.startGateway({ ...env, PORT }, { 'apps/books/examples.graphql': text });
}

async function type(pane: string, text: string, window = page) {
  await window.locator(`${pane} .view-lines:visible`).click();
  await window.keyboard.press('ControlOrMeta+A');
  // The editor would put a typed bracket around the selection.
  await window.keyboard.press('Delete');
  await window.keyboard.insertText(text);
}

async function enterHeaders(headers: object | string) {
  await page.bringToFront();
  await page.getByRole('button', { name: 'Headers' }).click();
  const text = typeof headers === 'string' ? headers : JSON.stringify(headers);
  await type('.graphiql-editor-tool', text);
}

async function addTab(query: string, window = page) {
  await window.bringToFront();
  await window.getByRole('button', { name: 'New tab' }).click();
  await type('.graphiql-query-editor', query, window);
  await expect.poll(stored).toContain(query);
}

const closeTab = (name: string, window = page) =>
  window.getByRole('tab').filter({ hasText: name }).getByLabel('Close Tab').dispatchEvent('click');
const tabsOf = (window: Page) => window.getByRole('tab').allInnerTexts();

const run = () => page.locator('.graphiql-execute-button').click();
const shows = (text: string | RegExp) => expect.poll(() => resultOf(page)).toMatch(text);
const stored = () => page.evaluate<string>('JSON.stringify([localStorage, sessionStorage])');
const button = () => page.locator('.graphiql-execute-button').getAttribute('aria-label');

test('a missing or expired token is named at once, for a subscription as for a query', async () => {
  await runExample(page, 'Books');
  expect(await textOf(page, '.graphiql-query-editor')).toContain('# Stays text: </script>');
  await shows(/Send a token.*UNAUTHENTICATED/);
  await runExample(page, 'Watch');
  await shows(/Send a token.*UNAUTHENTICATED/);
  await enterHeaders({ Authorization: 'Bearer eyJh…' });
  await run();
  await shows('A header has a character');
  await enterHeaders(await bearer('-1h'));
  await run();
  await shows(/The token has expired.*UNAUTHENTICATED/);
});

test('a token that is entered in one tab serves the others, and loads the documentation', async () => {
  await enterHeaders(await bearer('1h'));
  await page.getByRole('button', { name: 'Show Documentation Explorer' }).click();
  await page.getByText('Root Types').waitFor();
  await page.getByRole('button', { name: 'Hide Documentation Explorer' }).click();
  for (const name of ['Books', 'Watch']) {
    await runExample(page, name);
    await shows(new RegExp(`"book(s|Updated)".*Title ${id}`));
  }
});

test('a subscription shows an outage of the gateway or the service, and then the state', async () => {
  const service = await TcpProxy.start(Number(new URL(library.books.url).port));
  service.cut();
  await gateway.close();
  await shows(/SERVICE_UNAVAILABLE.*Trying again/);
  const env = { BOOKS_URL: `http://127.0.0.1:${service.port}`, SERVICE_TIMEOUT: '1s' };
  await restartGateway(env, examples);
  await shows(/The books service is unavailable.*Trying again/);
  service.restore();
  await shows(`Title ${id}`);
  await service.close();
});

test('a subscription goes on under its own tab, until it is stopped there', async () => {
  const rename = (title: string) =>
    library.db.transaction(async (tx) => {
      await tx.update(Book, id, { title });
      await library.books.app.get(Changes).announce(tx, Book, id);
    });
  await restartGateway({}, examples);
  await addTab('query Mine { books { nodes { title } } }');
  await rename('Renamed');
  await runExample(page, 'Books');
  await shows(/"books".*Renamed/);
  await openTab(page, 'Mine');
  expect([await resultOf(page), await button()]).toEqual(['', expect.stringMatching(/^Execute/)]);

  await openTab(page, 'Watch');
  await shows(/bookUpdated.*Renamed/);
  await rename('Again');
  await shows(/bookUpdated.*Again/);
  await run();
  await expect.poll(button).toMatch(/^Execute/);
});

test('slow queries answer under their own tabs', async () => {
  const lock = await lockTables(library, 'books');
  await runExample(page, 'Books');
  await runExample(page, 'Mine');
  await expect.poll(lock.waiting).toHaveLength(2);
  await openTab(page, 'Watch');
  await lock.release();

  for (const name of ['Books', 'Mine']) {
    await openTab(page, name);
    await shows(/"books".*Again/);
  }
  await openTab(page, 'Watch');
  await shows('bookUpdated');
});

test("a new window has the new examples, the user's tabs and the token", async () => {
  await restartGateway({}, `${examples} ${MANY.map((name) => `query ${name} { me }`).join(' ')}`);
  [newer] = await Promise.all([
    page.context().waitForEvent('page'),
    page.evaluate("void open('/graphql', '', 'noopener')"),
  ]);
  newer.setDefaultTimeout(60_000);
  newer.on('pageerror', ({ message }) => browser.problems.push(message));

  await newer.getByRole('button', { name: 'Show Documentation Explorer' }).click();
  await newer.getByText('Root Types').waitFor();
  await newer.getByRole('button', { name: 'Hide Documentation Explorer' }).click();
  expect(await tabsOf(newer)).toEqual(['Books', 'Watch', 'Mine', ...MANY]);
  expect(await resultOf(newer)).toBe('');
  await runExample(newer, MANY[11]!);
  await expect.poll(() => resultOf(newer)).toContain('"me"');
});

test('a token that is cleared leaves no copy in the storage, or in another window', async () => {
  const { Authorization } = await bearer('2h');
  const pane = () => newer.locator('.graphiql-editor-tool').innerText();
  await newer.getByRole('button', { name: 'Headers' }).click();
  await expect.poll(pane).toContain('Bearer');
  // GraphiQL takes comments, and a comma at the end.
  await enterHeaders(`{ "authorization": "${Authorization}", /* Mine */ "tenant": "acme", }`);
  await runExample(page, 'Books');
  await shows('"books"');
  expect((await stored()).match(/Bearer [\w.-]*/g)).toEqual([Authorization]);

  await enterHeaders('{ "Authorization": ');
  await expect.poll(stored).not.toContain('Bearer');
  await newer.bringToFront();
  await expect.poll(pane).not.toContain('Bearer');
  await runExample(page, 'Watch');
  await shows('UNAUTHENTICATED');
  expect(await stored()).toMatch(/^(?!.*Bearer).*acme/);
});

test("two windows keep each other's tabs, and both edits of one tab", async () => {
  await addTab('query Newer { me }', newer);
  await closeTab(MANY[0]!, newer);
  for (const [window, name] of [
    [newer, 'Left'],
    [page, 'Right'],
  ] as const) {
    await openTab(window, 'Mine');
    await type('.graphiql-query-editor', `query ${name} { me }`, window);
    await expect.poll(stored).toContain(`query ${name} { me }`);
  }
  await closeTab('Books');
  await newer.close();
  await page.reload();

  await expect
    .poll(async () => (await tabsOf(page)).toSorted())
    .toEqual(['Watch', 'Left', 'Right', 'Newer', ...MANY.slice(1)].toSorted());
});

test('an example that was closed can be had back', async () => {
  await page.getByRole('button', { name: 'Show Examples' }).click();
  for (const name of ['Books', 'Watch', 'Books']) {
    await page.locator('.graphiql-plugin').getByRole('button', { name }).click();
    await expect.poll(() => textOf(page, '.graphiql-query-editor')).toContain(` ${name} `);
  }
  const tabs = await tabsOf(page);
  expect(tabs.filter((name) => /Books|Watch/.test(name))).toEqual(['Watch', 'Books']);
});

test('tabs show their whole names, on a phone too', async () => {
  for (const width of [1440, 390]) {
    await page.setViewportSize({ width, height: 900 });
    const cutOff = await page
      .locator('.graphiql-tab-button')
      .evaluateAll((tabs) =>
        tabs.filter(
          (tab) =>
            tab.scrollWidth > tab.clientWidth || tab.getBoundingClientRect().right > innerWidth,
        ),
      );
    expect(cutOff).toEqual([]);
  }
});
