// `waybill upgrade` in a project that has the packages. test/upgrade installs and runs the result.
import { appendFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { writeFiles } from '../../tools/shared/files.mjs';
import { isOlder } from '../../tools/upgrade/releases.mjs';
import { asFiles, committed, folderOf, json } from './file-trees.js';
import { commandOf, git, packageOf, reader, tarballOf, windows } from './upgrade-command.js';
import { commitAll } from './workspace.js';

const CHANGELOG = ['0.5.0', '0.4.0', '0.3.0']
  .map((it) => `## ${it}\n\n### Gains\n\n- More\n\n### To upgrade\n\n- Do [this](a.md) for ${it}\n`)
  .join('\n');
const { upgrade, expectRefusal } = commandOf(packageOf('0.5.0', { 'CHANGELOG.md': CHANGELOG }));

const vendored = (name: string, version = '0.3.0') => `vendor/${tarballOf(name, version)}`;
const manifest = (names: string[], version?: string) =>
  `${JSON.stringify({ dependencies: Object.fromEntries(names.map((it) => [`@app/${it}`, `file:${vendored(it, version)}`])) }, null, '\t')}\n`;
const project = (more = {}, names = ['platform', 'cli']) =>
  asFiles({
    '.gitignore': 'node_modules/\n',
    'package.json': manifest(names),
    'package-lock.json': '{}\n',
    'vendor/waybill.json': json({ version: '0.3.0' }),
    ...Object.fromEntries(names.map((it) => [vendored(it), 'old'])),
    ...more,
  });
const WORKSPACE = project(
  { 'services.json': '{}\n', 'apps/gateway/src/main.ts': '', 'vendor/waybill-install.mjs': 'old' },
  ['platform', 'gateway', 'cli'],
);

/** Stand-ins for npm and for the command that it installs, which write down their arguments. */
const LOGS = {
  'node_modules/@app/cli/bin/waybill.js': `require('fs').appendFileSync('node_modules/ran', process.argv[2])`,
};
const npm = folderOf([
  ['npm', { content: '#!/bin/sh\necho "$1" >> node_modules/ran\n', mode: 0o755 }],
]);

it("swaps a workspace's packages, installs, syncs and prints the steps that it has not had", async () => {
  const root = committed([...WORKSPACE, ...asFiles(LOGS)]);
  const read = reader(root);

  const dry = await upgrade(join(root, 'apps'), ['--dry-run'], npm);
  expect(dry.stdout).toContain(`    ${vendored('gateway', '0.5.0')}\n`);
  expect([dry.exitCode, git(root, 'status', '--porcelain')]).toEqual([0, '']);

  const { exitCode, stdout } = await upgrade(root, [], npm);
  expect(exitCode).toBe(0);
  expect(read('node_modules/ran')).toBe('install\nsync');
  expect(stdout).toMatch(/0\.4\.0 needs.*\n +- Do this for 0\.4\.0\n.*0\.5\.0 needs/);
  expect(stdout).not.toMatch(/0\.3\.0 needs|Gains|\]\(/);
  expect(read('package.json')).toBe(manifest(['platform', 'gateway', 'cli'], '0.5.0'));
  expect(read('vendor/waybill-install.mjs')).toBe(reader('.')('tools/bin/install.mjs'));
  expect(read('vendor/waybill.json')).toBe(json({ version: '0.5.0' }));

  commitAll(root);
  expect(await upgrade(root)).toMatchObject({
    exitCode: 0,
    stdout: 'The project is up to date with 0.5.0.',
  });
});

it('gives a Nest project only the packages that it has, and keeps its own files in vendor', async () => {
  const own = { 'vendor/app-cli-ours.tgz': 'mine', 'vendor/other-1.0.0.tgz': 'mine' };
  const saved = { 'package.json': windows(manifest(['platform', 'cli'])) };
  const root = committed(project({ ...LOGS, ...own, ...saved }));

  expect((await upgrade(root, [], npm)).exitCode).toBe(0);

  expect(reader(root)('node_modules/ran')).toBe('install\n');
  expect(reader(root)('package.json')).toBe(windows(manifest(['platform', 'cli'], '0.5.0')));
  expect(readdirSync(join(root, 'vendor')).map((it) => `vendor/${it}`)).toEqual(
    [
      ...Object.keys(own),
      vendored('cli', '0.5.0'),
      vendored('platform', '0.5.0'),
      'vendor/waybill.json',
    ].sort(),
  );
});

it.each(['*.tgz', 'vendor/'])(
  'lets Git see the new tarballs, though it ignores %s',
  async (rule) => {
    const root = committed(project({ '.gitignore': rule }));
    git(root, 'add', '--force', 'vendor');
    commitAll(root);

    await upgrade(root);

    expect(git(root, 'status', '--porcelain')).toContain(`?? ${vendored('cli', '0.5.0')}`);
  },
);

it('leaves to the user an install that fails, or that is for another package manager', async () => {
  expect(await upgrade(committed(WORKSPACE))).toMatchObject({
    exitCode: 2,
    stdout: expect.stringMatching(/could not:\s+npm install\s+npm run waybill -- sync/),
  });

  const root = committed(project(LOGS), (it) => rmSync(join(it, 'package-lock.json')));
  expect(await upgrade(root, [], npm)).toMatchObject({
    exitCode: 2,
    stdout: expect.stringMatching(/could not:\s+the install of your package manager\n +2/),
  });
  expect(reader(root)('node_modules/ran')).toBeUndefined();
});

it("leaves alone the packages that come from a team's own registry", async () => {
  const dependencies = { '@app/platform': '0.3.0', '@app/cli': '^0.3.0' };
  const files = { 'package.json': json({ dependencies }) };
  for (const root of [project(files), asFiles(files)].map((it) => committed(it))) {
    await expectRefusal(root, 'Publish the new release to your registry');
  }
});

it('refuses what Git could not undo', async () => {
  const root = committed(WORKSPACE);
  git(root, 'update-index', '--skip-worktree', 'package.json');
  appendFileSync(join(root, 'package.json'), '\n');
  await expectRefusal(root, 'could not restore. Commit them first:\n  package.json');
  writeFiles(root, asFiles({ 'notes.txt': '' }));
  await expectRefusal(root, '?? notes.txt');
  expect((await upgrade(folderOf(WORKSPACE))).stderr).toContain('git init');
});

it('writes through no link', async () => {
  const root = committed(project(), (it) =>
    symlinkSync('../package.json', join(it, vendored('cli', '0.5.0'))),
  );
  await expectRefusal(root, `Move it first:\n  ${vendored('cli', '0.5.0')}`);
});

it('says how to undo an upgrade that could not write a file', async () => {
  const full = folderOf(
    asFiles({
      'full.cjs': `require('fs').writeFileSync = () => { throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' }); };`,
    }),
  );
  vi.stubEnv('NODE_OPTIONS', `--require ${full}/full.cjs`);
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(await upgrade(committed(project()))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/ENOSPC.*git restore/s),
  });
});

it('refuses a downgrade, a spoiled record, and a folder that is no project', async () => {
  const recording = (text: string) => committed(project({ 'vendor/waybill.json': text }));
  await expectRefusal(recording(windows(json({ version: '9.0.0' }))), 'downgrade is not possible');
  await expectRefusal(recording('{}'), 'does not say which release');
  await expectRefusal(recording('<<<'), 'vendor/waybill.json is not valid JSON');
  await expectRefusal(committed(asFiles({ 'package.json': '{}' })), 'is not in a workspace');
  expect((await upgrade('libs/cli', ['--dry-run'])).stderr).toContain('is the template itself');
});

it('sends a workspace of 0.1.0 through 0.2.0', async () => {
  const files = asFiles({ 'services.json': '{}', 'tools/cli.ts': '', 'package.json': '{}' });
  const commit = '#b77b11449cf8356946d192f090a7ffcecc348cb1';
  await expectRefusal(committed(files), `${commit}" waybill upgrade`);
});

it('orders releases by version, and commits of one version by date', () => {
  expect(isOlder({ version: '0.9.0' }, { version: '0.10.0' })).toBe(true);
  expect(isOlder({ version: '1.0.0-rc.1' }, { version: '1.0.0' })).toBe(true);
  const [early, late] = ['2026-01-01', '2026-01-02'].map((date) => ({ version: '1.0.0', date }));
  expect([isOlder(early, late), isOlder(late, early), isOlder({ version: '1.0.0' }, late)]).toEqual(
    [true, false, false],
  );
});
