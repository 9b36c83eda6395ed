import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createFetcher } from './browser/create-fetcher.js';
import { offerExamples } from './browser/offer-examples.js';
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
    // Monaco, the editor, loads late, and breaks if it is used before GraphiQL has set it up.
    new MutationObserver((_, observer) => {
      if (!document.querySelector('.monaco-editor')) return;
      observer.disconnect();
      (${String(shareToken)})(monaco.editor);
    }).observe(document, { childList: true, subtree: true });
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
    fetcher: (${String(createFetcher)})(location.origin + location.pathname, graphqlWs.createClient),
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
