import type { BrowserStorage, Editor, Store } from './graphiql.js';
import type { HeadersPane } from './headers-pane.js';

interface SharedToken {
  get(): string | null;
  /** Call it once GraphiQL has its editors. */
  follow(store: Store, editor: Editor): void;
}

/**
 * GraphiQL keeps headers for each tab. This carries `Authorization` along from tab to tab and window
 * to window, in the Headers pane, where it can be seen, changed and removed. It is stored once, and
 * not with the tabs, so that removing it leaves no copy.
 */
export function shareToken(
  storage: BrowserStorage,
  pane: HeadersPane,
  onOtherWindow: (listener: (change: { key: string | null }) => void) => void,
): SharedToken {
  const KEY = 'playground:token';
  // Release 0.2.0 left it among GraphiQL's own keys.
  let token = storage.getItem(KEY) ?? pane.tokenOf(storage.getItem('graphiql:headers') ?? '');
  const save = (isKept: boolean): void =>
    token && isKept ? storage.setItem(KEY, token) : storage.removeItem(KEY);
  save(true);

  function follow(store: Store, editor: Editor): void {
    const show = (): void => {
      if (pane.tokenOf(editor.getValue()) === token) return;
      const text = pane.withToken(editor.getValue(), token);
      if (text !== undefined && text !== editor.getValue()) editor.setValue(text);
    };
    editor.onDidChangeModelContent(({ isFlush }) => {
      // A flush is GraphiQL filling the pane for another tab. Anything else is the user's edit.
      if (isFlush) return queueMicrotask(show);
      token = pane.tokenOf(editor.getValue());
      save(store.getState().shouldPersistHeaders);
    });
    store.subscribe(({ shouldPersistHeaders }, before) => {
      if (shouldPersistHeaders !== before.shouldPersistHeaders) save(shouldPersistHeaders);
    });
    onOtherWindow(({ key }) => {
      if (key !== KEY && key !== null) return;
      token = storage.getItem(KEY);
      show();
    });
    show();
  }

  return { get: () => token, follow };
}
