// What `waybill upgrade` decides for each kind of file.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { planUpgrade } from '../../tools/upgrade/plan.mjs';
import { isOlder } from '../../tools/upgrade/releases.mjs';
import { Workspace } from '../../tools/upgrade/workspace.mjs';
import { asFiles, committed, json } from './file-trees.js';

const lines = (text: string) => `${text.split(' ').join('\n')}\n`;
const EVERY = { 'services.json': '{}\n', 'tools/cli.ts': '', 'package.json': '{}\n' };

/** The steps by path, from the files of the base, the workspace and the new release. */
function plan(base: object, ours: object, theirs: object, prepare = (_root: string) => {}) {
  const root = committed(asFiles({ ...EVERY, ...ours }), prepare);
  const { steps } = planUpgrade(
    new Workspace(root),
    asFiles({ ...EVERY, ...base }),
    asFiles({ ...EVERY, ...theirs }),
  );
  return Object.fromEntries(steps.map(({ path, ...step }) => [path, step]));
}

const planOne = (path: string, ...texts) => {
  const [base, ours, theirs] = texts.map((it) => (it === undefined ? {} : { [path]: it }));
  const step = plan(base, ours, theirs)[path];
  return step && [step.action, step.content];
};
const marked = (ours: string, theirs: string) =>
  `<<<<<<< workspace\n${ours}\n=======\n${theirs}\n>>>>>>> template\n`;
const [ABC, OURS, THEIRS, BOTH] = ['a b c', 'A b c', 'a b C', 'A b C'].map(lines);
const windows = (text: string) => text.replaceAll('\n', '\r\n');

it.each([
  ['only the template changed', ABC, ABC, THEIRS, ['replace', THEIRS]],
  ['only the user changed', ABC, OURS, ABC, undefined],
  ['both changed alike', ABC, THEIRS, THEIRS, undefined],
  ['both changed', ABC, OURS, THEIRS, ['merge', BOTH]],
  [
    'both changed in one line',
    ABC,
    OURS,
    lines('x b c'),
    ['conflict', `${marked('A', 'x')}b\nc\n`],
  ],
  ['is new', undefined, undefined, ABC, ['add', ABC]],
  ['both added', undefined, 'a\n', 'b\n', ['conflict', marked('a', 'b')]],
  ['the template removed', ABC, ABC, undefined, ['remove', undefined]],
  ['the user changed and the template removed', ABC, OURS, undefined, ['conflict', undefined]],
  ['the user deleted', ABC, undefined, THEIRS, ['leave out', undefined]],
  ['Windows saved', ABC, `\uFEFF${windows(ABC)}`, THEIRS, ['replace', `\uFEFF${windows(THEIRS)}`]],
  [
    'the user changed on Windows',
    ABC,
    `\uFEFF${windows(OURS)}`,
    THEIRS,
    ['merge', `\uFEFF${windows(BOTH)}`],
  ],
  ['has U+FEFF in its text', ABC, lines('a\uFEFF b c'), THEIRS, ['merge', lines('a\uFEFF b C')]],
  [
    'is binary, and both changed',
    Buffer.of(0),
    Buffer.of(0, 1),
    Buffer.of(0, 2),
    ['conflict', undefined],
  ],
])('takes a file that %s', (_, base, ours, theirs, expected) => {
  expect(planOne('file.ts', base, ours, theirs)).toEqual(expected);
});

it('merges neighbouring lines of a list', () => {
  const from = (name: string, more = '') => `export { ${name}${more} } from './${name}.js';\n`;
  const [billing, fields, wider] = [from('billing'), from('fields'), from('fields', ', more')];
  expect(planOne('index.ts', fields, billing + fields, wider)).toEqual(['merge', billing + wider]);
  expect(planOne('.gitignore', 'a\n', 'a\nb\n', 'a\nc\n')).toEqual(['merge', lines('a b c')]);
  expect(
    planOne(
      'services.json',
      ...[
        { a: 1, b: 1 },
        { a: 1, c: 1 },
        { a: 2, b: 2 },
      ].map(json),
    ),
  ).toEqual(['merge', json({ a: 2, c: 1 })]);
});

it('merges a JSON array by its lines, but adds no key twice', () => {
  const rules = (text: string) => json({ overrides: text.split(' ') });
  expect(planOne('rules.json', ...['a b c', 'A b c', 'a b c d'].map(rules))).toEqual([
    'merge',
    rules('A b c d'),
  ]);
  const sides = [
    { a: 1, b: 1, c: 1 },
    { list: [1], a: 1, b: 1, c: 1 },
    { a: 1, b: 1, list: [2], c: 1 },
  ];
  expect(planOne('rules.json', ...sides.map(json))).toEqual(['conflict', expect.any(String)]);
});

it("takes no table's padding for an edit, and keeps the user's README", () => {
  const [padded, bare] = ['| a   |\n| --- |\n| b   |\n', '| a |\n| - |\n| b |\n\n'];
  expect(planOne('page.md', bare, padded, 'New\n')).toEqual(['replace', 'New\n']);
  expect(planOne('README.md', 'a\n', 'b\n', 'c\n')).toEqual(['keep', undefined]);
});

it('follows a file that has moved, with the edit or the deletion of it', () => {
  const [one, two] = ['one', 'two'].map((it) => `${it} is a long line\n`.repeat(9));
  const steps = plan(
    { 'a/one.ts': ABC + one, 'a/two.ts': two },
    { 'a/one.ts': OURS + one },
    { 'b/one.ts': THEIRS + one, 'b/two.ts': two },
  );
  expect(steps).toEqual({
    'b/one.ts': { action: 'merge', content: BOTH + one, remove: 'a/one.ts' },
    'b/two.ts': { action: 'leave out' },
  });
});

it('adds nothing to a deleted folder, and no contract for a deleted sample', () => {
  const base = { 'apps/eta/a.ts': 'a', 'libs/contracts/index.ts': 'a' };
  const theirs = { ...base, 'apps/eta/src/b.ts': 'b', 'libs/contracts/b.ts': 'b' };
  expect(plan(base, { 'libs/contracts/index.ts': 'mine' }, theirs)).toEqual({
    'apps/eta/src/b.ts': { action: 'leave out' },
    'libs/contracts/b.ts': { action: 'leave out' },
  });
});

it('writes through no link', () => {
  const link = (root: string) => symlinkSync('elsewhere', join(root, 'docs'));
  const steps = plan({}, { 'elsewhere/a': '' }, { 'docs/b.md': 'b' }, link);
  expect(steps).toEqual({ 'docs/b.md': { action: 'conflict', reason: expect.any(String) } });
});

it('merges the dependencies by what they are for', () => {
  const manifest = (dependencies, devDependencies = {}) => ({
    'package.json': json({ dependencies, devDependencies }),
  });
  const base = { raised: '^1.0.0', unused: '^1.0.0', used: '^1.0.0' };
  const steps = plan(
    manifest({ ...base, deleted: '^1.0.0' }),
    {
      ...manifest({ ...base, mine: '^1.0.0', raised: '^1.10.0' }, { needed: '^2.0.0' }),
      'apps/a.ts': 'import { a } from "used";',
    },
    manifest({ deleted: '^2.0.0', needed: '^2.0.0', raised: '^1.9.0' }),
  );
  expect(JSON.parse(steps['package.json'].content)).toEqual({
    dependencies: { mine: '^1.0.0', needed: '^2.0.0', raised: '^1.10.0', used: '^1.0.0' },
    devDependencies: {},
  });
});

it('marks only the key that both changed', () => {
  const sides = [
    { a: 1, b: 1, c: 1 },
    { a: 2, b: 2, c: 1 },
    { a: 1, b: 3, c: 3 },
  ];
  expect(planOne('package.json', ...sides.map(json))).toEqual([
    'conflict',
    `{\n  "a": 2,\n${marked('  "b": 2,', '  "b": 3,')}  "c": 3\n}\n`,
  ]);
});

it("locks the template's versions, and those that the user chose", () => {
  const lock = (versions: object) =>
    json({
      packages: Object.fromEntries(
        Object.entries(versions).map(([name, version]) => [name, { version }]),
      ),
    });
  const sides = [
    { a: '1', b: '1' },
    { a: '1', b: '3', c: '1' },
    { a: '2', b: '2' },
  ];
  expect(planOne('package-lock.json', ...sides.map(lock))).toEqual([
    'merge',
    lock({ a: '2', b: '3', c: '1' }),
  ]);
});

it('orders releases by version, and commits of one version by date', () => {
  expect(isOlder({ version: '0.9.0' }, { version: '0.10.0' })).toBe(true);
  expect(isOlder({ version: '1.0.0-rc.1' }, { version: '1.0.0' })).toBe(true);
  const [early, late] = ['2026-01-01', '2026-01-02'].map((date) => ({ version: '1.0.0', date }));
  expect([isOlder(early, late), isOlder(late, early), isOlder({ version: '1.0.0' }, late)]).toEqual(
    [true, false, false],
  );
});
