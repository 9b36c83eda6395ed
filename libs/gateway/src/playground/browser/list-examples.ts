import type { Example } from '../examples.js';
import type { Store } from './graphiql.js';

type CreateElement = (type: string, props: object | null, ...children: unknown[]) => unknown;

/** Adds a side panel that opens any example as it was written, though its tab was closed or edited. */
export function listExamples(store: Store, examples: Example[], element: CreateElement): void {
  function open(example: Example): void {
    const { tabs, actions } = store.getState();
    const index = tabs.findIndex(({ query }) => query === example.query);
    const blank = { variables: null, headers: null, operationName: null, response: null };
    if (index < 0)
      store.setState({ tabs: [...tabs, { ...blank, ...example, id: String(Math.random()) }] });
    actions.changeTab(index < 0 ? tabs.length : index);
  }

  const icon = (): unknown =>
    element(
      'svg',
      { viewBox: '0 0 24 24', fill: 'none', stroke: 'currentColor', strokeWidth: 1.5 },
      element('path', { d: 'M2 5h3m3 0h14M2 12h3m3 0h14M2 19h3m3 0h14' }),
    );
  const content = (): unknown =>
    element(
      'section',
      { className: 'playground-examples' },
      element('div', { className: 'graphiql-doc-explorer-title' }, 'Examples'),
      ...examples.map((example) =>
        element(
          'button',
          { type: 'button', className: 'graphiql-button', onClick: () => open(example) },
          example.title,
        ),
      ),
    );

  const { plugins, actions } = store.getState();
  if (examples.length > 0) actions.setPlugins([...plugins, { title: 'Examples', icon, content }]);
}
