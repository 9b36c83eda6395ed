import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

// Apart from `npm test`, which needs neither Kubernetes nor Prometheus.
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    projects: undefined,
    include: ['test/deployment/*.deployment.ts'],
    globalSetup: ['test/deployment/global-setup.ts'],
  },
});
