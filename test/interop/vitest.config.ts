import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

// Apart from `npm test`, which needs no Python.
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    projects: undefined,
    include: ['test/interop/*.interop.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    hookTimeout: 600_000,
  },
});
