// The first module of every app's bundle. A cycle of imports fails before any of main.ts runs, so
// nothing there could explain it.
import { importCycleHint } from '../workspace/import-hints.js';

process.on('uncaughtExceptionMonitor', (error) => {
  const hint = importCycleHint(error);
  if (hint) error.stack = `${error.stack}\n\n${hint}`;
});
