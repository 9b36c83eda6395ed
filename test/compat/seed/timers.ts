import { call, type App, type Lab } from '../support/lab.js';
import { jobsOf } from '../support/system.js';
import { CONTEXT, LONG_KEY, TEXT } from './texts.js';

const KEYS = ['say "hi" ', 'back\\slash\\', TEXT, LONG_KEY, 'plain '];

/** How a timer is brought into each state. One that is `waiting` stands behind a blocked job. */
const STATES = {
  delayed: { delay: '10d' },
  waiting: {},
  retrying: { fault: 'much-later' },
  blocked: { fault: 'permanent' },
};

/** A timer for each state and each thing that a later release will do to it, in a group of its own. */
export async function seedTimers(lab: Lab, ledger: App) {
  const timers = [
    ...Object.entries(STATES).flatMap(([state, how]) =>
      ['cancel', 'replace', 'keep'].map((fate) => ({ to: 'step', state, fate, ...how })),
    ),
    { to: 'step', state: 'delayed', fate: 'fire', delay: '30m' },
    { to: 'chore', state: 'dead', fate: 'replay', fault: 'permanent' },
  ].map(({ fault, ...timer }: Record<string, string>, index) => {
    const group = `timer-${timer.state}-${timer.fate}`;
    const item = { key: group, n: 1, text: TEXT, fault };
    const { to, state, fate, delay } = timer;
    return {
      to,
      state,
      fate,
      delay,
      key: KEYS[index % KEYS.length] + group,
      item,
      context: CONTEXT,
    };
  });
  const blockers = timers
    .filter(({ state }) => state === 'waiting')
    .map(({ item }) => ({ to: 'step', item: { key: item.key, n: 0, fault: 'permanent' } }));

  await call(`${ledger.url}/orders`, blockers);
  const ids = await call(`${ledger.url}/orders`, timers);
  await lab.waitFor('the timers to reach their states', async () => {
    const states = new Map((await jobsOf(ledger)).map(({ id, state }) => [id, state]));
    return timers.every(({ state }, index) => states.get(ids[index]) === state);
  });
  return timers.map((timer, index) => ({ ...timer, id: ids[index] }));
}
