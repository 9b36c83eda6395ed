/** What the playground changes in GraphiQL's own styles. */
export const STYLES = `
  /* Tabs keep their whole names, and wrap. */
  .graphiql-container .graphiql-session-header { height: auto; align-items: flex-start }
  .graphiql-container .graphiql-tabs { flex-wrap: wrap; overflow: visible; gap: 4px 8px }
  .graphiql-container .graphiql-tab { flex: none; max-width: 100%; border-radius: 8px }
  .graphiql-container .graphiql-tab-button { padding-right: 28px }
  /* A tab may keep an offset from an animation, and would jump from under the pointer when pressed. */
  .graphiql-tab { transform: none !important }

  .playground-examples { display: grid; gap: 8px }
  .playground-examples .graphiql-button { font-family: var(--font-family); text-align: left; overflow-wrap: anywhere }

  /* A phone has room for one column. */
  @media (max-width: 700px) {
    .graphiql-container .graphiql-logo,
    .graphiql-container .graphiql-horizontal-drag-bar { display: none }
    .graphiql-container .graphiql-sidebar { width: 48px; padding: 2px }
    .graphiql-container .graphiql-tab-button { font-size: 13px; padding: 4px 24px 4px 8px }
    .graphiql-container :is(.graphiql-main, #graphiql-session) { flex-direction: column }
    .graphiql-container .graphiql-main { overflow-y: auto }
    .graphiql-container .graphiql-sessions { margin: 4px; flex: 1 0 auto !important; max-height: none }
    .graphiql-container :is(.graphiql-plugin, .graphiql-editors, .graphiql-response) {
      flex: none !important; width: auto
    }
    .graphiql-container .graphiql-plugin { height: 85vh }
    .graphiql-container .graphiql-plugin:has(.playground-examples) { height: auto; max-height: 40vh }
    .graphiql-container .graphiql-editors { height: 380px }
    .graphiql-container .graphiql-response { height: 60vh }
    .graphiql-container .graphiql-query-editor { flex: 1.5 1 0 !important; min-height: 0 }
    .graphiql-container .graphiql-editor-tool { min-height: 0; padding-block: 0 }
  }
`;
