import type { Example } from '../examples.js';
import type { BrowserStorage, Tabs } from './graphiql.js';

/**
 * GraphiQL shows its default tabs only on a first visit, so this brings its stored tabs up to date
 * before it starts. A new example is added, and one that is gone is removed unless it was edited.
 * One that the user has closed stays closed.
 */
export function offerExamples(examples: Example[], storage: BrowserStorage): void {
  const [TABS, OFFERED] = ['graphiql:tabState', 'playground:offered'];
  const read = <Value>(key: string): Value | undefined => {
    try {
      return (JSON.parse(storage.getItem(key) ?? 'null') as Value | null) ?? undefined;
    } catch {
      return undefined;
    }
  };
  const { tabs: stored, activeTabIndex = 0 } = read<Partial<Tabs>>(TABS) ?? {};
  const offered = (stored && read<unknown[]>(OFFERED)) ?? [];
  const current: unknown[] = examples.map(({ query }) => query);

  const kept = (stored ?? []).filter(
    ({ query }) => current.includes(query) || !offered.includes(query),
  );
  const known = new Set([...offered, ...kept.map(({ query }) => query)]);
  const blank = { variables: null, headers: null, operationName: null, response: null };
  const added = examples
    .filter(({ query }) => !known.has(query))
    .map((example) => ({ ...blank, ...example, id: String(Math.random()) }));
  const tabs = [...kept, ...added];
  if (!tabs[0]) return;

  storage.setItem(OFFERED, JSON.stringify(current));
  const active = tabs.findIndex((tab) => tab === stored?.[activeTabIndex]);
  storage.setItem(TABS, JSON.stringify({ tabs, activeTabIndex: Math.max(0, active) }));
}
