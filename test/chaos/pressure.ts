import { until } from '../support/until.js';
import type { Chain } from './chain.js';
import { anyInstance, type Fault } from './faults.js';
import type { Load } from './load.js';
import type { Random } from './random.js';

// These faults need the fault run's own load and handlers.

const PATIENCE_MS = 120_000;

/** Both outlast a lease. Only the second outlasts the time for which a busy instance keeps it. */
export const LOOP_FAULTS: Record<string, Fault<Load>> = {
  'blocked-loop': { seconds: 7, inject: (system, random) => blockLoop(system, random, 6) },
  'blocked-loop-long': { seconds: 29, inject: (system, random) => blockLoop(system, random, 28) },
};

/** Sending takes a moment. `seconds` also leaves the services some time to work the burst off. */
export const BURST_FAULTS: Record<string, Fault<Load>> = {
  'hot-key': { seconds: 20, inject: ({ load }) => load.burst('hot-key') },
  'flooding-tenant': { seconds: 40, inject: ({ load }) => load.burst('flooding-tenant') },
};

async function blockLoop(system: Chain, random: Random, seconds: number) {
  const { name, url } = anyInstance(system, random);
  // No handler runs while Kafka or Postgres is down.
  const blocked = () =>
    fetch(`${url}/block/${seconds}`, { method: 'POST' })
      .then((response) => response.json())
      .then(
        (answer) => answer === true,
        () => false,
      );
  if (!(await until(blocked, PATIENCE_MS, 500)))
    system.wrongs.push(`${name} called no handler for ${PATIENCE_MS / 1000} s`);
}
