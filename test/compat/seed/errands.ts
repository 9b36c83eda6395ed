// Processes in each status, and messages that came before their start.
import { call, type App, type Lab } from '../support/lab.js';
import { errandOf, jobsOf, sendNotes } from '../support/system.js';
import { TEXT } from './texts.js';

export const notes = (key: string, ...numbers: number[]) => numbers.map((n) => ({ key, n }));

/** Waits until each errand's jobs are in these states, in alphabetical order. */
export function waitForStates(lab: Lab, ledger: App, expected: Record<string, string>) {
  return lab.waitFor(`the errands' jobs to be ${JSON.stringify(expected)}`, async () => {
    const jobs = await jobsOf(ledger);
    return Object.entries(expected).every(([id, states]) => {
      const own = jobs.filter(({ group }) => group === id).map(({ state }) => state);
      return own.sort().join(' ') === states;
    });
  });
}

/** Goes on from `seedPast`. Returns each errand as the release read it. */
export async function seedErrands(lab: Lab, ledger: App) {
  await call(`${ledger.url}/errands`, { key: 'starting', n: 0, text: TEXT, fault: 'error' });
  await sendNotes(lab, [
    ...notes('starting', 1, 2),
    ...notes('early', 1, 2, 3),
    // The start lets them in, and the first then holds up the others.
    { key: 'let-in', n: 1, fault: 'permanent' },
    ...notes('let-in', 2, 0, 3),
    { key: 'nudged', n: 0, text: 'nudge' },
    ...['to-close', 'to-hurry', 'ended'].flatMap((key) => [
      { key, n: 0, text: TEXT },
      { key, n: 1 },
    ]),
    { key: 'ended', n: 2, text: 'close' },
  ]);
  await lab.waitFor('an errand to end', async () => {
    return (await errandOf(ledger, 'ended')).status === 'ended';
  });
  await waitForStates(lab, ledger, {
    starting: 'retrying waiting waiting',
    early: 'delayed delayed delayed',
    'let-in': 'blocked delayed waiting waiting',
    nudged: 'delayed delayed',
    'to-close': 'delayed',
    'to-hurry': 'delayed',
    'early-dead': 'dead',
    'early-expiring': 'delayed',
    'early-overtaken': 'blocked waiting waiting waiting',
  });
  const errands = {};
  for (const id of ['starting', 'let-in', 'nudged', 'to-close', 'to-hurry', 'ended']) {
    errands[id] = await errandOf(ledger, id);
  }
  return errands;
}
