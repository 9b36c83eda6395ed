import { defineConfig } from 'vitest/config';
import { SLOW } from '../scaffold/workspace.js';

// Apart from `npm test`, because npm takes minutes to install a workspace.
export default defineConfig({
  test: {
    include: ['test/package/*.spec.ts'],
    testTimeout: SLOW,
    hookTimeout: SLOW,
    expect: { poll: { timeout: 60_000 } },
  },
});
