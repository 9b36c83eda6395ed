import { defineConfig } from 'vitest/config';
import { SLOW } from '../scaffold/workspace.js';

// Apart from `npm test`, because npm installs the dependencies three times on this route.
export default defineConfig({
  test: { include: ['test/package/*.spec.ts'], testTimeout: SLOW, hookTimeout: SLOW },
});
