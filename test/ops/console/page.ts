import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { openBrowser } from '../../support/browser.js';
import { buildGateway, startDesk, type Desk } from '../workspace.js';

export let desk: Desk;
export let startGateway: Awaited<ReturnType<typeof buildGateway>>;
export let gateway: { url: string };
let browser: Awaited<ReturnType<typeof openBrowser>>;
export let page: (typeof browser)['page'];

export const open = async (hash = '', url = gateway.url) => {
  await page.goto('about:blank');
  await page.goto(`${url}/console${hash}`);
};
export const button = (name: string) => page.getByRole('button', { name, exact: true });
export const region = (name: string) => page.getByRole('region', { name, exact: true });
export const confirm = (verb: string) =>
  page.getByRole('dialog', { name: `${verb} ` }).getByRole('button', { name: verb });

beforeAll(async () => {
  [desk, startGateway, browser] = await Promise.all([
    startDesk({}, 'block'),
    buildGateway(),
    openBrowser(),
  ]);
  gateway = await startGateway({ desk: desk.url });
  page = browser.page;
});
afterAll(() => browser.close());
beforeEach(() => desk.reset());
afterEach(() => expect(browser.problems).toEqual([]));
