import { defineConfig } from 'vitest/config';
import { SLOW } from '../scaffold/workspace.js';

// Apart from `npm test`, because each workspace is installed twice and run twice.
export default defineConfig({
  test: { include: ['test/upgrade/*.spec.ts'], testTimeout: SLOW, hookTimeout: SLOW, bail: 1 },
});
