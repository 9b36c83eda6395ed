import type { Fetcher, Observer } from './create-fetcher.js';
import type { Store, Subscription } from './graphiql.js';

interface Run {
  isFetching: boolean;
  subscription: Subscription | null;
}

type RunInTab = (...call: Parameters<Fetcher>) => { subscribe(): Subscription | null };

/**
 * GraphiQL has one running operation for all tabs, and shows its result in whichever is open. This
 * gives each tab its own. GraphiQL gets no result from the fetcher, only the means to stop it.
 */
export function runInTabs(store: Store, fetcher: Fetcher): RunInTab {
  const IDLE: Run = { isFetching: false, subscription: null };
  const runs = new Map<string | undefined, Run>();
  const openTab = ({ tabs, activeTabIndex } = store.getState()): string | undefined =>
    tabs[activeTabIndex]?.id;
  const showState = (): void => store.setState({ ...(runs.get(openTab()) ?? IDLE) });

  const { actions } = store.getState();
  const changeTab = (index: number): void => {
    // GraphiQL would drop what was typed in the last moment, and end the tab's subscription.
    const { queryEditor, variableEditor, headerEditor } = store.getState();
    actions.updateActiveTabValues({
      query: queryEditor?.getValue(),
      variables: variableEditor?.getValue(),
      headers: headerEditor?.getValue(),
    });
    store.setState({ subscription: null });
    actions.changeTab(index);
    showState();
  };
  // A tab that was chosen while the editors loaded would show the first one's text, and store it.
  const { tabs: loaded, activeTabIndex: chosen, queryEditor: editor } = store.getState();
  if (editor?.getValue() !== (loaded[chosen]?.query ?? '')) actions.changeTab(chosen);
  store.setState({ actions: { ...actions, changeTab } });
  store.subscribe((state, before) => {
    for (const [id, { subscription }] of runs) {
      if (state.tabs.some((tab) => tab.id === id)) continue;
      runs.delete(id);
      subscription?.unsubscribe();
    }
    if (openTab(state) !== openTab(before)) showState();
  });

  return (...call) => {
    const id = openTab();
    const run: Run = { isFetching: true, subscription: null };
    runs.set(id, run);
    const observer: Observer = {
      next(result) {
        if (runs.get(id) !== run) return;
        const response = JSON.stringify(result, null, 2);
        const { tabs, responseEditor } = store.getState();
        run.isFetching = false;
        store.setState({ tabs: tabs.map((tab) => (tab.id === id ? { ...tab, response } : tab)) });
        if (id !== openTab()) return;
        responseEditor?.setValue(response);
        showState();
      },
      complete() {
        if (runs.get(id) === run) runs.delete(id);
        if (id === openTab()) showState();
      },
    };

    return {
      subscribe() {
        const source = fetcher(...call);
        if ('subscribe' in source) {
          const subscription = source.subscribe(observer);
          const unsubscribe = (): void => {
            runs.delete(id);
            subscription.unsubscribe();
          };
          run.subscription = { unsubscribe };
        } else void source.then((result) => observer.next(result));
        return run.subscription;
      },
    };
  };
}
