export const TEXT = 'Tõnu\'s "ü" \\ \u0000 🚚';
/** Too long for a group, so the tables hold its hash. */
export const LONG_KEY = 'long-'.repeat(60);
/** The tenant looks like the engine's own marks, which a migration must not take it for. */
export const CONTEXT = {
  'x-correlation-id': 'early-bird',
  'x-tenant-id': '{"timer":"ü\\","waited":"early"}',
};
