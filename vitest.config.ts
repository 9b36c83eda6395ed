import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import swc from 'unplugin-swc';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { buildPackages } from './tools/build/packages.mjs';

// Some tests run the `waybill` command, or an app as it is built.
await buildPackages(resolve());

// Most tests wait on a server, so even a small machine has room for several files at a time.
const workers = Math.min(Math.max(availableParallelism() - 1, 3), 6);

const SLOW_FILES = [
  /\/test\/(chaos|compat|contracts|ops|scaffold|stack)\//,
  /\/(connections|broker-failures|crash-guard)\.spec/,
];

/** With no earlier run to go by, Vitest would take a small file for a quick one. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number =>
      Number(!SLOW_FILES.some((slow) => slow.test(moduleId)));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  // swc, because Nest needs the decorator metadata that Vite's own transform leaves out.
  plugins: [swc.vite()],
  oxc: false,
  resolve: {
    tsconfigPaths: true,
    // Otherwise graphql loads twice, as ESM and as CommonJS, and rejects its own types.
    alias: [
      { find: /^graphql$/, replacement: 'graphql/index.js' },
      // Tests reach into the library's files, so what they import by name must be those files too.
      { find: /^@app\/platform\/(.*)/, replacement: resolve('libs/platform/src/$1/index.ts') },
    ],
  },
  test: {
    maxWorkers: workers,
    sequence: { sequencer: SlowFirst },
    // Loading Nest makes much garbage, which a larger young generation collects in fewer passes.
    execArgv: ['--min-semi-space-size=32', '--max-semi-space-size=64'],
    // Nest's generators write tests that import nothing from the runner.
    globals: true,
    restoreMocks: true,
    testTimeout: 240_000,
    hookTimeout: 360_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{apps,libs}/**/*.spec.ts'],
          exclude: ['**/*.db.spec.ts', '**/node_modules/**'],
          isolate: false,
        },
      },
      {
        extends: true,
        test: {
          name: 'integration',
          include: ['{apps,libs}/**/*.db.spec.ts', 'test/**/*.spec.ts'],
          exclude: ['test/{e2e,guarantees,package,upgrade}/**', '**/node_modules/**'],
          globalSetup: ['test/support/global-setup.ts'],
          sequence: { groupOrder: 1 },
        },
      },
      {
        extends: true,
        test: {
          name: 'library',
          include: ['test/guarantees/**/*.spec.ts'],
          globalSetup: ['test/support/global-setup.ts'],
          // Loading Nest takes seconds, so these share processes. Files with resolvers cannot:
          // Nest keeps GraphQL types in globals.
          isolate: false,
          // They spend more of their time waiting than the others do.
          maxWorkers: workers + 1,
          sequence: { groupOrder: 2 },
        },
      },
      {
        extends: true,
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.spec.ts'],
          globalSetup: ['test/support/e2e-setup.ts'],
          // The files share one stack, and some stop a part of it.
          fileParallelism: false,
          isolate: false,
          sequence: { groupOrder: 3 },
        },
      },
    ],
  },
});
