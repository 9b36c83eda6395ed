/** One of GraphiQL's tabs. */
export interface Tab {
  id: string;
  title: string;
  query: string | null;
  variables: string | null;
  headers: string | null;
  operationName: string | null;
  response: string | null;
}

export interface Tabs {
  tabs: Tab[];
  activeTabIndex: number;
}

export interface Editor {
  getValue(): string;
  setValue(text: string): void;
  onDidChangeModelContent(listener: (change: { isFlush: boolean }) => void): void;
}

export interface Subscription {
  unsubscribe(): void;
}

interface State extends Tabs {
  queryEditor?: Editor;
  variableEditor?: Editor;
  headerEditor?: Editor;
  responseEditor?: Editor;
  isFetching: boolean;
  subscription: Subscription | null;
  shouldPersistHeaders: boolean;
  plugins: object[];
  actions: {
    changeTab: (index: number) => void;
    updateActiveTabValues: (values: Partial<Tab>) => void;
    setPlugins: (plugins: object[]) => void;
  };
}

/** The part of GraphiQL's state that is needed here. */
export interface Store {
  getState(): State;
  setState(change: Partial<State>): void;
  subscribe(listener: (state: State, before: State) => void): void;
}

export interface BrowserStorage {
  getItem(key: string): string | null;
  setItem(key: string, value: string): void;
  removeItem(key: string): void;
}

interface Fiber {
  return: Fiber | null;
  memoizedProps?: { value?: { current?: Partial<Store> } };
}

/**
 * GraphiQL gives its state to plugins by the hook `useGraphiQL`, which this bundle does not export.
 * So the state is taken from the React context above one of GraphiQL's elements.
 */
export function findStore(element: Record<string, Fiber>): Store {
  let fiber = Object.entries(element).find(([key]) => key.startsWith('__reactFiber'))?.[1] ?? null;
  for (; fiber; fiber = fiber.return) {
    const store = fiber.memoizedProps?.value?.current;
    if (store?.getState?.().tabs) return store as Store;
  }
  throw new Error('This version of GraphiQL keeps its state elsewhere');
}
