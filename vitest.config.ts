import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import swc from 'unplugin-swc';
import { defineConfig } from 'vitest/config';

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

export default defineConfig({
  // swc, because Nest needs the decorator metadata that Vite's own transform leaves out.
  plugins: [swc.vite()],
  oxc: false,
  resolve: {
    alias: [
      { find: '@app/contracts', replacement: path('libs/contracts/src/index.ts') },
      { find: /^@app\/platform\/(.+)$/, replacement: path('libs/platform/src/$1/index.ts') },
      // Otherwise graphql loads twice, as ESM and as CommonJS, and rejects its own types.
      { find: /^graphql$/, replacement: 'graphql/index.js' },
    ],
  },
  test: {
    // Most tests wait on a server, so even a small machine has room for two files at a time.
    maxWorkers: Math.min(Math.max(availableParallelism() - 1, 2), 6),
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{apps,libs,tools}/**/*.spec.ts'],
          exclude: ['**/*.db.spec.ts', '**/node_modules/**'],
        },
      },
      {
        extends: true,
        test: {
          name: 'integration',
          include: ['{apps,libs,tools}/**/*.db.spec.ts', 'test/**/*.spec.ts'],
          exclude: ['test/e2e/**', '**/node_modules/**'],
          globalSetup: ['test/support/global-setup.ts'],
          sequence: { groupOrder: 1 },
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
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
