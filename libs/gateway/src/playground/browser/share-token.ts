interface Model {
  uri: { path: string };
  getValue(): string;
  setValue(text: string): void;
  onDidChangeContent(listener: (change: { isFlush: boolean }) => void): void;
}

/** The part of Monaco, GraphiQL's editor, that is needed here. */
interface Editors {
  getModels(): Model[];
  onDidCreateModel(listener: (model: Model) => void): void;
}

/**
 * GraphiQL keeps headers for each tab. This carries `Authorization` along from tab to tab, in the
 * Headers pane, where it can be seen, changed and removed. Other headers stay with their tab.
 */
export function shareToken(editors: Editors): void {
  const split = (text: string): { token?: unknown; others: object } | undefined => {
    try {
      const headers = Object.entries(JSON.parse(text.trim() || '{}') as Record<string, unknown>);
      const token = headers.find(([name]) => name.toLowerCase() === 'authorization');
      return {
        token: token?.[1],
        others: Object.fromEntries(headers.filter((it) => it !== token)),
      };
    } catch {
      return undefined;
    }
  };

  const follow = (pane: Model): void => {
    if (!pane.uri.path.endsWith('request-headers.json')) return;
    let token = split(pane.getValue())?.token;
    const carryOver = (): void => {
      const headers = split(pane.getValue());
      if (!headers || headers.token === token) return;
      pane.setValue(JSON.stringify({ Authorization: token, ...headers.others }, null, 2));
    };
    pane.onDidChangeContent(({ isFlush }) => {
      // A flush is GraphiQL filling the pane for another tab. Anything else is the user's edit.
      if (isFlush) queueMicrotask(carryOver);
      else token = (split(pane.getValue()) ?? { token }).token;
    });
  };

  editors.getModels().forEach(follow);
  editors.onDidCreateModel(follow);
}
