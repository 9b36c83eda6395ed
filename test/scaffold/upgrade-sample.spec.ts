// What the conversion of a workspace does to the sample in it.
import { expect, it } from 'vitest';
import { git, reader } from './upgrade-command.js';
import {
  exporting,
  lines,
  migrating,
  NEW_SAMPLE,
  SAMPLE,
  upgrade,
  workspaceOf,
} from './upgrade-copy.js';

async function convert(base: object, edits?: object) {
  const root = workspaceOf(base, edits);
  const { stdout, stderr } = await upgrade(root);
  expect(stdout, stderr).toContain('The files are upgraded');
  return { root, stdout, read: reader(root) };
}

it("merges the release's changes with the user's, and moves the simulator", async () => {
  const { read } = await convert(SAMPLE, {
    'apps/eta/src/trip.ts': lines('A b c'),
    'apps/eta/src/trip.spec.ts': undefined,
    'apps/telemetry/src/migrations/index.ts': migrating('First', 'Mine'),
    'libs/contracts/src/index.ts': exporting('Gps', 'Mine', 'Transports'),
    'tools/simulator/main.ts': lines('A b c'),
    'tools/simulator/mine.ts': 'mine\n',
    'tools/simulator/api.ts': 'mine\n',
  });

  expect(Object.fromEntries(Object.keys(NEW_SAMPLE).map((it) => [it, read(it)]))).toEqual({
    ...NEW_SAMPLE,
    'apps/eta/src/trip.ts': lines('A b C'),
    'apps/eta/src/trip.spec.ts': undefined,
    'apps/telemetry/src/migrations/index.ts': migrating('First', 'Mine', 'Second'),
    'libs/contracts/src/index.ts': exporting('Gps', 'Mine', 'Transports, Overdue', 'NoShows'),
    'apps/simulator/src/main.ts': lines('A b C'),
  });
  expect([read('apps/simulator/src/mine.ts'), read('tools')]).toEqual(['mine\n', undefined]);
  expect(read('waybill-edits.patch')).toMatch(/tools\/simulator\/api\.ts.*\+mine/s);
});

it.each([lines('a b mine'), undefined])(
  'takes none of the changes if one does not fit (%j)',
  async (trip) => {
    const { root, stdout, read } = await convert(SAMPLE, { 'apps/eta/src/trip.ts': trip });

    expect(git(root, 'status', '--porcelain', 'apps/eta', 'apps/telemetry', 'libs/contracts')).toBe(
      '',
    );
    expect(stdout).toMatch(/waybill-sample\.patch, and settle:\s+apps\/eta\/src\/trip\.ts\n +2/);
    git(root, 'apply', '--exclude=*/trip.ts', 'waybill-sample.patch');
    expect(read('apps/telemetry/src/migrations/Second.ts')).toBe('new\n');
  },
);

it('brings back no sample that the user has deleted', async () => {
  const { read } = await convert(SAMPLE, {
    'apps/eta': undefined,
    'apps/telemetry': undefined,
    'tools/simulator': undefined,
    'libs/contracts/src/index.ts': exporting('Mine'),
  });

  const paths = ['apps/telemetry', 'apps/simulator', 'waybill-sample.patch', 'waybill-edits.patch'];
  expect(paths.map(read)).toEqual(paths.map(() => undefined));
  expect(read('libs/contracts/src/index.ts')).toBe(exporting('Mine'));
});

it("keeps a service that the workspace's release recorded as the template's", async () => {
  const { read } = await convert({
    ...SAMPLE,
    'apps/billing/src/main.ts': 'mine\n',
    'libs/contracts/src/index.ts': exporting('Billing', 'Gps', 'Transports'),
  });

  expect(read('apps/billing/src/main.ts')).toBe('mine\n');
  expect(read('libs/contracts/src/index.ts')).toContain(exporting('Billing'));
});
