import { availableParallelism } from 'node:os';
import swc from 'unplugin-swc';
import type { TestProjectInlineConfiguration, ViteUserConfig } from 'vitest/config';
import { builtModule } from '../workspace/package-file.js';

type TestOptions = NonNullable<TestProjectInlineConfiguration['test']>;

/** Most tests wait on a server, so even a small machine has room for several files at a time. */
export const WORKERS = Math.min(Math.max(availableParallelism() - 1, 3), 6);

/** A workspace's Vitest configuration. Change it with Vitest's `mergeConfig`. */
export function workspaceConfig(): ViteUserConfig {
  return withProjects([
    UNIT_TESTS,
    {
      name: 'integration',
      include: ['{apps,libs}/**/*.db.spec.ts', 'test/**/*.spec.ts'],
      exclude: ['test/e2e/**', '**/node_modules/**'],
      globalSetup: [builtModule('testing/postgres-setup')],
    },
    { ...STACK_TESTS, globalSetup: [builtModule('testing/stack-setup')] },
  ]);
}

export const UNIT_TESTS: TestOptions = {
  name: 'unit',
  include: ['{apps,libs}/**/*.spec.ts'],
  exclude: ['**/*.db.spec.ts', '**/node_modules/**'],
  isolate: false,
};

export const STACK_TESTS: TestOptions = {
  name: 'e2e',
  include: ['test/e2e/**/*.spec.ts'],
  // The files share one stack, and some stop a part of it.
  fileParallelism: false,
  isolate: false,
};

/** What Nest's code needs of Vitest, with projects that run one after another. */
export function withProjects(projects: TestOptions[]): ViteUserConfig {
  return {
    // swc, because Nest needs the decorator metadata that Vite's own transform leaves out.
    plugins: [swc.vite()],
    oxc: false,
    resolve: {
      tsconfigPaths: true,
      // Otherwise graphql loads twice, as ESM and as CommonJS, and rejects its own types.
      alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }],
    },
    test: {
      maxWorkers: WORKERS,
      // Loading Nest makes much garbage, which a larger young generation collects in fewer passes.
      execArgv: ['--min-semi-space-size=32', '--max-semi-space-size=64'],
      // Nest's generators write tests that import nothing from the runner.
      globals: true,
      passWithNoTests: true,
      restoreMocks: true,
      testTimeout: 240_000,
      hookTimeout: 360_000,
      expect: { poll: { timeout: 60_000, interval: 25 } },
      projects: projects.map((test, groupOrder) => ({
        extends: true,
        test: { ...test, sequence: { groupOrder } },
      })),
    },
  };
}
