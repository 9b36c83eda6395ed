/**
 * How Node runs an app, locally and in the Dockerfile. V8 sizes its heap by the machine, and on a
 * large one lets a busy service grow to several times what it holds. Two flags prevent that.
 * The last keeps V8 from making a job's objects in its old generation, as it learns to do from a
 * backlog. Long after the job has ended, they would keep all that it has touched alive.
 */
export const NODE_FLAGS = [
  '--enable-source-maps',
  '--max-semi-space-size=16',
  '--heap-growing-percent=50',
  '--no-allocation-site-pretenuring',
];
