/**
 * How Node runs an app, locally and in the Dockerfile. V8 sizes its heap by the machine, and on a
 * large one lets a busy service grow to several times what it holds. The last two flags prevent that.
 */
export const NODE_FLAGS = [
  '--enable-source-maps',
  '--max-semi-space-size=16',
  '--heap-growing-percent=50',
];
