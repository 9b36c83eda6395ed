import { setImmediate } from 'node:timers/promises';
import pg from 'pg';
import { expect, it, vi } from 'vitest';
import { Metrics } from '../../observability/metrics.js';
import { Handlers } from '../handlers.js';
import { resolvePolicy } from '../policy.js';
import * as finishing from '../sql/finish-jobs.js';
import * as reading from '../sql/read-groups.js';
import { Connections } from './connections.js';
import { Reporter } from './reporter.js';
import { Scheduler } from './scheduler.js';
import { LoopStalls } from '../../execution/loop-stalls.js';

const SUSPECT = 2;

// A crash before a job's end is stored counts against that job, whichever job caused it.
it.each([
  ['a suspect waits for the end of the job before it to be stored', 0, SUSPECT],
  ['the job after a suspect waits for the end of the suspect to be stored', SUSPECT, 0],
])('%s', async (_, first, second) => {
  const starts = { first, second };
  const started = [];
  const commits = [];
  vi.spyOn(reading, 'readGroups').mockImplementation(async (_pool, groups) =>
    groups.map(({ group }) => [
      { group, type: 'work', attempts: 0, bytes: 1, loaded: true, starts: starts[group] },
    ]),
  );
  vi.spyOn(finishing, 'finishJobs').mockImplementation(
    () => new Promise((resolve) => commits.push(() => resolve(new Set()))),
  );
  const handlers = new Handlers();
  handlers.add({
    type: 'work',
    builtIn: true,
    policy: resolvePolicy('work', {}, false),
    run: async ([job]) => void started.push(job.group),
  });
  const lease = {};
  const { groups } = new Scheduler({
    handlers,
    connections: new Connections({ driver: { master: new pg.Pool() } }),
    onRoom: () => {},
    leases: { get: () => lease, isTaken: () => false },
    reporter: new Reporter(new Metrics(), () => true),
    stalls: new LoopStalls(() => []),
  });

  for (const group of Object.keys(starts)) groups.hint({ origin: 0, group, type: 'work' });
  await vi.waitFor(() => expect(commits).toHaveLength(1));
  await setImmediate();
  expect(started).toEqual(['first']);

  commits[0]();
  await vi.waitFor(() => expect(started).toEqual(['first', 'second']));
});
