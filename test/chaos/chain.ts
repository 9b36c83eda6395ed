import type { Load } from './load.js';
import type { Deployment, System } from './system.js';

export const SERVICES = ['first', 'second'] as const;
export type Service = (typeof SERVICES)[number];
export type Chain = System<Load>;

/** The fault run's own services: `first` passes each message on to `second`. */
export const CHAIN: Deployment = {
  services: Object.fromEntries(
    SERVICES.map((it) => [it, { main: `./test/chaos/fixture/${it}.ts` }]),
  ),
  replicas: 3,
  fenced: 'second',
  input: { topic: 'input', aborted: (n) => ({ key: 'aborted', n, call: false }) },
  innerTopics: ['batched', 'single'],
};
