import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createFetcher } from './browser/create-fetcher.js';
import { findStore } from './browser/graphiql.js';
import { headersPane } from './browser/headers-pane.js';
import { listExamples } from './browser/list-examples.js';
import { offerExamples } from './browser/offer-examples.js';
import { runInTabs } from './browser/run-in-tabs.js';
import { shareStorage } from './browser/share-storage.js';
import { shareToken } from './browser/share-token.js';
import type { Example } from './examples.js';
import { STYLES } from './styles.js';

const VIEWPORT = '<meta name="viewport" content="width=device-width, initial-scale=1">';

/**
 * GraphiQL in one page that loads nothing else. The functions in `browser/` go into it as their own
 * source text, so each may use only its parameters and the browser's globals.
 */
export async function renderPage(examples: Example[]): Promise<string> {
  const { renderGraphiQL } = await import('@graphql-yoga/render-graphiql');
  const socketPackage = dirname(createRequire(import.meta.url).resolve('graphql-ws/package.json'));
  const socketClient = await readFile(join(socketPackage, 'umd/graphql-ws.min.js'), 'utf8');

  const before = `<script>
    ${socketClient};
    const examples = ${JSON.stringify(examples).replaceAll('<', '\\u003c')};
    (${String(offerExamples)})(examples, localStorage);
    const pane = (${String(headersPane)})();
    const token = (${String(shareToken)})(localStorage, pane, (it) => addEventListener('storage', it));
    const storage = (${String(shareStorage)})(localStorage, pane, new URL(location).searchParams.get('query'));
    const send = (${String(createFetcher)})(location.origin + location.pathname, graphqlWs.createClient);
    let runInTab;
    // The editors load late, and nothing can be run before they have.
    new MutationObserver((_, observer) => {
      const container = document.querySelector('.monaco-editor')?.closest('.graphiql-container');
      const store = container && (${String(findStore)})(container);
      if (!store?.getState().headerEditor) return;
      observer.disconnect();
      token.follow(store, store.getState().headerEditor);
      runInTab = (${String(runInTabs)})(store, send);
      (${String(listExamples)})(store, examples, React.createElement);
    }).observe(document, { childList: true, subtree: true });
    // Only the request for the schema comes with no document, and the first one with no headers.
    const fetcher = (request, options) => 'documentAST' in options
      ? runInTab(request, options)
      : send(request, { headers: token.get() ? { Authorization: token.get() } : {}, ...options });
    // GraphiQL follows a change of the system's colours, but leaves its editors unreadable.
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', ({ matches }) => {
      if (!localStorage.getItem('graphiql:theme'))
        self.monaco?.editor.setTheme(matches ? 'graphiql-DARK' : 'graphiql-LIGHT');
    });
    // Reading the schema needs the token too, so it is tried again when typing pauses.
    let hasSchema = false, pause;
    function readSchemaSoon() {
      clearTimeout(pause);
      pause = setTimeout(() => {
        const button = document.querySelector('[aria-label^="Re-fetch"]');
        if (!hasSchema) button.disabled ? readSchemaSoon() : button.click();
      }, 500);
    }
  </script>`;
  const options = `{
    title: 'Playground',
    defaultTabs: examples.length > 0 ? examples : undefined,
    defaultQuery: '# Write an operation here, and press Ctrl-Enter to run it.',
    fetcher,
    storage,
    onTabChange: storage.saveTabs,
    onSchemaChange: () => (hasSchema = true),
    onEditHeaders: readSchemaSoon,
  }`;

  // The renderer takes only options that JSON can hold, so these stand in for the real ones.
  const placeholder = { title: 'Playground' };
  return renderGraphiQL(placeholder)
    .replace(JSON.stringify(placeholder), () => options)
    .replace('globalAPI: false', 'globalAPI: true')
    .replace('</head>', () => `${VIEWPORT}<style>${STYLES}</style>${before}</head>`);
}
