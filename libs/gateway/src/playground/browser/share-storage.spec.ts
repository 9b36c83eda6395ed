import { expect, it } from 'vitest';
import type { BrowserStorage, Tab, Tabs } from './graphiql.js';
import { headersPane } from './headers-pane.js';
import { shareStorage } from './share-storage.js';
import { shareToken } from './share-token.js';

const TABS = 'graphiql:tabState';
const blank = { variables: null, headers: null, operationName: null, response: null };
const tab = (id: string, more?: Partial<Tab>): Tab => ({
  ...blank,
  id,
  title: id,
  query: id,
  ...more,
});

/** As in a browser, the keys are the object's own. */
function browserWith(tabs: Tab[], more: Record<string, string> = {}) {
  const items: Record<string, string> = {
    [TABS]: JSON.stringify({ tabs, activeTabIndex: 0 }),
    ...more,
  };
  const storage = Object.setPrototypeOf(items, {
    getItem: (key: string) => items[key] ?? null,
    setItem: (key: string, value: string) => (items[key] = value),
    removeItem: (key: string) => delete items[key],
  }) as BrowserStorage;

  function open(queryInUrl: string | null = null) {
    const token = shareToken(storage, headersPane(), () => undefined);
    const shared = shareStorage(storage, headersPane(), queryInUrl);
    const save = (...changed: Tab[]) => shared.saveTabs({ tabs: changed, activeTabIndex: 0 });
    return { ...shared, token, save };
  }
  const queries = () => (JSON.parse(items[TABS]!) as Tabs).tabs.map(({ query }) => query);
  return { open, queries, text: () => JSON.stringify(items) };
}

it('keeps the tabs and the token of release 0.2.0, and drops the copies of any token', () => {
  const headers = '{ "Authorization": "Bearer new" }';
  const browser = browserWith(
    [
      tab('a', { headers }),
      tab('b', { headers: '{ "authorization": "Bearer old", "tenant": "acme" }' }),
      tab('c', { headers: '{ "Authorization": "Bearer half' }),
      tab('d', { headers: '{\n// "Authorization": "Bearer unused"\n}' }),
    ],
    { 'graphiql:headers': headers },
  );

  expect(browser.open().token.get()).toBe('Bearer new');
  expect(browser.queries()).toEqual(['a', 'b', 'c', 'd']);
  expect(browser.text().match(/Bearer \w+|acme/g)).toEqual(['acme', 'Bearer new']);
});

it('keeps a tab that one window edits and another closes, in either order', () => {
  const browser = browserWith([tab('a'), tab('b'), tab('c')]);
  const [left, right] = [browser.open(), browser.open()];

  left.save(tab('a', { query: 'a2' }), tab('c'));
  right.save(tab('b', { query: 'b2' }));
  left.save(tab('a', { query: 'a2' }), tab('c'));
  expect(browser.queries()).toEqual(['a2', 'b2']);
});

it('makes one copy of a tab that two windows go on editing', () => {
  const browser = browserWith([tab('a')]);
  const windows = { left: browser.open(), right: browser.open() };

  for (const round of [1, 2, 3])
    for (const [name, { save }] of Object.entries(windows)) save(tab('a', { query: name + round }));
  expect(browser.queries()).toEqual(['right3', 'left3']);
});

it("opens the URL's tab with its own variables, whichever tab another window has open", () => {
  const browser = browserWith([tab('a', { variables: '1' }), tab('b', { variables: '2' })]);
  const variables = [null, 'b', 'new'].map((it) => browser.open(it).getItem('graphiql:variables'));
  expect(variables).toEqual(['1', '2', null]);
});

it('obeys the settings "Persist headers" and "Clear data"', () => {
  const browser = browserWith([tab('a', { headers: '{ "tenant": "acme" }' })], { other: 'site' });
  const window = browser.open();

  for (const isOn of [false, true]) {
    window.setItem('graphiql:shouldPersistHeaders', String(isOn));
    expect(browser.text().includes('acme')).toBe(isOn);
  }
  window.clear();
  expect(browser.text()).toBe('{"other":"site"}');
});
