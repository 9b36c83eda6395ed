import type { Load } from './load.js';
import type { Deployment, System } from './system.js';

export const SERVICES = ['first', 'second'] as const;
export type Service = (typeof SERVICES)[number];
export type Chain = System<Load>;

/** The fault run's own services: `first` passes each message on to `second`. */
export const CHAIN: Deployment = {
  services: {
    first: { main: './test/chaos/fixture/first.ts' },
    // Jobs share a commit only when they queue for a connection.
    second: { main: './test/chaos/fixture/second.ts', env: { DATABASE_POOL_SIZE: '6' } },
  },
  instances: 3,
  fenced: 'second',
  input: {
    topic: 'input',
    aborted: (n) => ({ key: 'aborted', n, tenant: 'aborted', call: false }),
  },
  innerTopics: ['batched', 'single', 'shared'],
};
