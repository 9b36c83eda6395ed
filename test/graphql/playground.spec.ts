import { SignJWT } from 'jose';
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { openBrowser } from '../support/browser.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { type App, type Library, startLibrary } from './fixtures/apps.js';
import { resultOf, runExample, textOf } from './fixtures/playground.js';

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

async function type(pane: string, text: string) {
  await page.locator(`${pane} .view-lines:visible`).click();
  await page.keyboard.press('ControlOrMeta+A');
  // The editor would put a typed bracket around the selection.
  await page.keyboard.press('Delete');
  await page.keyboard.insertText(text);
}

async function enterHeaders(headers: object) {
  await page.getByRole('button', { name: 'Headers' }).click();
  await type('.graphiql-editor-tool', JSON.stringify(headers));
}

const run = () => page.locator('.graphiql-execute-button').click();
const shows = (text: string | RegExp) => expect.poll(() => resultOf(page)).toMatch(text);
const stored = (key: string) => page.evaluate(`localStorage.getItem('graphiql:${key}')`);

test('a missing or expired token is named at once, for a subscription as for a query', async () => {
  await runExample(page, 'Books');
  expect(await textOf(page, '.graphiql-query-editor')).toContain('# Stays text: </script>');
  await shows(/Send a token.*UNAUTHENTICATED/);
  await runExample(page, 'Watch');
  await shows(/Send a token.*UNAUTHENTICATED/);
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

test("a reload brings new examples with their whole names, and keeps the user's tabs", async () => {
  await page.getByRole('button', { name: 'New tab' }).click();
  await type('.graphiql-query-editor', 'query Mine { me }');
  await expect.poll(() => stored('tabState')).toContain('"title":"Mine"');
  await restartGateway({}, `${examples} ${MANY.map((name) => `query ${name} { me }`).join(' ')}`);
  await page.reload();

  await expect
    .poll(() => page.getByRole('tab').allInnerTexts())
    .toEqual(['Books', 'Watch', 'Mine', ...MANY]);
  await runExample(page, MANY[11]!);
  await shows('"me"');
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
