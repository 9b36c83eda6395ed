import type { BrowserStorage, Tab, Tabs } from './graphiql.js';
import type { HeadersPane } from './headers-pane.js';

interface SharedStorage extends BrowserStorage {
  clear(): void;
  /** For `onTabChange`. GraphiQL's own writes come half a second late, when the window may be gone. */
  saveTabs(tabs: Tabs): void;
}

/**
 * The storage as GraphiQL sees it. GraphiQL writes all of its tabs at once, which would undo the
 * work of every other window. Here a window stores only what it has changed since it last wrote.
 */
export function shareStorage(
  storage: BrowserStorage,
  pane: HeadersPane,
  queryInUrl: string | null,
): SharedStorage {
  const TABS = 'graphiql:tabState';
  const KEEPS_HEADERS = 'graphiql:shouldPersistHeaders';
  const toStore = (tab: Tab): Tab => {
    const isKept = storage.getItem(KEEPS_HEADERS) !== 'false';
    const headers = (isKept && pane.withToken(tab.headers ?? '', null)) || null;
    const { id, title, query, variables, operationName } = tab;
    return { id, title, query, variables, headers, operationName, response: null };
  };
  const read = (): Tabs => {
    try {
      const { tabs, activeTabIndex } = JSON.parse(storage.getItem(TABS) ?? '') as Tabs;
      return { tabs: tabs.map(toStore), activeTabIndex };
    } catch {
      return { tabs: [], activeTabIndex: 0 };
    }
  };
  const contentOf = (tab?: Tab): string | undefined =>
    tab && JSON.stringify([tab.query || '', tab.variables || '', tab.headers || '']);

  /** This window's tabs, as it last read or wrote them. */
  let own = read();
  /** The same, with all of their headers. */
  let shown = own;
  /** Where a tab is stored since another window edited it too. */
  const copies = new Map<string, string>();

  function saveTabs(changed: Tabs): void {
    const next = { ...changed, tabs: changed.tabs.map(toStore) };
    const storedId = (id: string): string => copies.get(id) ?? id;
    const before = new Map(own.tabs.map((tab) => [storedId(tab.id), contentOf(toStore(tab))]));
    const others = new Map(read().tabs.map((tab) => [tab.id, tab]));

    const mine = next.tabs.map((tab) => {
      const id = storedId(tab.id);
      const stored = others.get(id);
      const [was, here, there] = [before.get(id), contentOf(tab), contentOf(stored)];
      if (stored && new Set([was, here, there]).size === 3)
        copies.set(tab.id, String(Math.random()));
      else others.delete(id);
      return here === was && there !== was ? stored : { ...tab, id: storedId(tab.id) };
    });
    // What is left was made or edited in another window, or else closed in this one.
    const theirs = [...others.values()].filter((tab) => contentOf(tab) !== before.get(tab.id));
    const tabs = [...mine, ...theirs].filter((tab) => tab !== undefined);
    const activeTabIndex = tabs.findIndex((tab) => tab === mine[next.activeTabIndex]);
    try {
      storage.setItem(TABS, JSON.stringify({ tabs, activeTabIndex: Math.max(0, activeTabIndex) }));
    } catch {
      // A full storage must not stop the editor. The next change tries again.
      return;
    }
    [own, shown] = [next, changed];
  }

  // GraphiQL opens the tab that holds these three, and makes one if there is none. Stored apart,
  // they could come from three windows.
  const opened = [own.tabs[own.activeTabIndex], ...own.tabs].find(
    (tab) => tab && (!queryInUrl || tab.query === queryInUrl),
  );
  const panes = new Map(
    (['query', 'variables', 'headers'] as const).map((it) => [`graphiql:${it}`, opened?.[it]]),
  );
  for (const key of panes.keys()) storage.removeItem(key);
  // Release 0.2.0 stored the token with each tab.
  saveTabs(shown);

  return {
    saveTabs,
    getItem(key) {
      if (key === TABS) return own.tabs.length > 0 ? JSON.stringify(own) : null;
      return panes.get(key) ?? storage.getItem(key);
    },
    setItem(key, value) {
      if (key !== TABS && !panes.has(key)) storage.setItem(key, value);
      if (key === KEEPS_HEADERS) saveTabs(shown);
    },
    removeItem: (key) => storage.removeItem(key),
    clear() {
      for (const key of Object.keys(storage))
        if (/^(graphiql|playground):/.test(key)) storage.removeItem(key);
    },
  };
}
