import { setImmediate } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { Dispatcher } from './dispatcher.js';
import { Lane } from './lane.js';

const SUSPECT = 2;

// A crash before a job's end is stored counts against that job, whichever job caused it.
it.each([
  ['a suspect waits for the end of the job before it to be stored', 0, SUSPECT],
  ['the job after a suspect waits for the end of the suspect to be stored', SUSPECT, 0],
])('%s', async (_, firstStarts, secondStarts) => {
  const started = [];
  const commits = [];
  const runner = {
    newAttempt: () => ({}),
    run: async ({ batch }) => (started.push(batch[0].group.id), 'handled'),
    finish: () => new Promise((resolve) => commits.push(resolve)),
  };
  const lane = new Lane({ type: 'work', policy: { concurrency: 5, batch: 1 } }, () => 1);
  const wake = () => process.nextTick(() => dispatcher.dispatch(lane));
  const dispatcher = new Dispatcher(runner, { mayRun: () => true, place: () => {}, wake });
  for (const [id, starts] of Object.entries({ first: firstStarts, second: secondStarts })) {
    lane.queue({ id, jobs: [{ type: 'work', attempts: 0, bytes: 1, starts }] });
  }

  wake();
  await vi.waitFor(() => expect(commits).toHaveLength(1));
  await setImmediate();
  expect(started).toEqual(['first']);

  commits[0]();
  await vi.waitFor(() => expect(started).toEqual(['first', 'second']));
});
