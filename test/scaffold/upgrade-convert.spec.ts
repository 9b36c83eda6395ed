// `waybill upgrade` in a workspace that holds a copy of the code. test/upgrade converts real ones.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { asFiles, folderOf, json } from './file-trees.js';
import { git, reader, windows } from './upgrade-command.js';
import {
  BARE,
  expectRefusal,
  lines,
  LINT,
  MANIFEST,
  TSCONFIG,
  upgrade,
  workspaceOf,
} from './upgrade-copy.js';
import { commitAll, filesOf } from './workspace.js';

async function convert(edits: object) {
  const root = workspaceOf(BARE, edits);
  const { stdout, stderr } = await upgrade(root);
  expect(stdout, stderr).toContain('The files are upgraded');
  const read = reader(root);
  return { root, stdout, read, parse: (path: string) => JSON.parse(read(path)!.trim()) };
}

it('replaces the copy with the packages, and takes no way of saving a file for an edit', async () => {
  const saved = Object.entries(BARE).map(([path, text]) => [path, windows(text)]);
  const root = workspaceOf(BARE, {
    ...Object.fromEntries(saved),
    'docs/jobs.md': '| a   |\n| - |\n',
  });
  expect((await upgrade(root, ['--dry-run'])).stdout).toContain('    tools/cli.ts\n');
  expect(git(root, 'status', '--porcelain')).toBe('');

  const { stdout } = await upgrade(root);

  expect(stdout).toMatch(/1\. Run what.*0\.3\.0 needs.*Stop every instance/s);
  expect(
    filesOf(root).filter((it) => /^(libs\/platform|tools|test|docs|waybill)/.test(it)),
  ).toEqual([]);
  const read = reader(root);
  expect(read('apps/gateway/src/main.ts')).toBe(windows(reader('.')('apps/gateway/src/main.ts')!));
  expect(read('.dockerignore')).toContain('\r\n!vendor\r\n');
  expect(read('docker/grafana/dashboard.json')).toContain('panels');
  commitAll(root);
  expect(git(root, 'ls-files', 'vendor').match(/\.tgz/g)).toHaveLength(3);
  expect((await upgrade(root)).stdout).toContain('up to date');
});

it('saves each edit of what goes in a patch that gives it back', async () => {
  const edits = {
    'libs/platform/src/jobs/index.ts': lines('a B c'),
    'libs/platform/src/jobs/lease.ts': undefined,
    'libs/platform/src/mine/index.ts': 'no line end',
    'libs/platform/src/mine/empty.ts': '',
    'libs/platform/src/mine/prix à l’unité.txt': Buffer.from('caf\xe9\r\n', 'latin1'),
    'apps/gateway/console/logo.png': Buffer.of(137, 0, 255, 13, 10),
    'apps/gateway/src/main.ts': 'mine\n',
    'tools/stack/mine.ts': 'mine\n',
    'tools/report/main.ts': "import './print.js';\n",
    'tools/report/print.ts': "import '../stack/settings.js';\n",
    'test/support/stack.ts': 'mine\n',
    'docker/Dockerfile': 'mine\n',
    'vitest.config.ts': 'mine\n',
  };
  const { root, stdout, read } = await convert(edits);

  expect(stdout).toMatch(
    /saved in waybill-edits\.patch.*index\.ts \(edited\).*lease\.ts \(deleted\).*empty\.ts \(added\)/s,
  );
  const restored = folderOf(asFiles(BARE));
  git(restored, 'apply', '--whitespace=nowarn', join(root, 'waybill-edits.patch'));
  for (const [path, content] of Object.entries(edits)) {
    expect(stdout).toContain(`${path} (`);
    if (content === undefined) expect(reader(restored)(path)).toBeUndefined();
    else expect(readFileSync(join(restored, path)), path).toEqual(Buffer.from(content));
  }
  expect([read('libs/platform'), read('tools')]).toEqual([undefined, undefined]);
});

it("leaves the user's own files, and the ignored ones out of the patch", async () => {
  const own = {
    '.env': 'A=1\n',
    '.waybill/postgres/data': 'rows',
    'libs/platform/src/.env': 'SECRET=1\n',
    'tools/stack/.gitignore': 'key\n',
    'tools/stack/key': 'SECRET',
    'tools/seed.ts': "import '@app/contracts';\n",
    'test/support/mine.ts': 'mine\n',
    'apps/billing/src/main.ts': 'mine\n',
    'libs/contracts/src/index.ts': "export * from './mine.js';\n",
    'services.json': json({ billing: { port: 4001 } }),
    'README.md': 'See docs/jobs.md.\n',
    'docs/tuning.md': 'Mine\n',
    'docs/mine.md': 'Mine\n',
    '.ci/run': 'mine\n',
    'docker/prometheus/alerts.yaml': 'mine\n',
  };
  const { stdout, read, parse } = await convert({ ...own, '.github': undefined });

  for (const [path, text] of Object.entries(own)) expect(read(path), path).toBe(text);
  expect([read('waybill-edits.patch'), read('.github')]).toEqual([undefined, undefined]);
  expect(stdout).toMatch(/stay where they are:\s+libs\/platform\/src\/\.env\s+tools\/stack\/key\n/);
  expect(stdout).toContain('README.md: docs/jobs.md');
  expect(parse('tsconfig.json').include).toContain('tools');
});

it('carries edited templates and limits over', async () => {
  const { stdout, read } = await convert({
    'tools/generate/templates/job/{{file}}.job.ts.template': 'mine\n',
    'apps/gateway/src/limits/limits.ts':
      'export const LIMITS = {\n  body: 4 * 1_024,\n  depth: 20,\n};\n',
  });

  expect(read('templates/waybill/job/{{file}}.job.ts.template')).toBe('mine\n');
  expect(read('templates/waybill/job/{{file}}.handler.ts.template')).toBe('handler\n');
  expect(read('templates/waybill/topic')).toBeUndefined();
  expect(read('apps/gateway/src/main.ts')).toContain(
    'startGateway({ limits: { body: 4 * 1_024 } })',
  );
  expect(read('waybill-edits.patch')).toContain('+mine');
  expect(stdout).not.toContain('no longer in effect');
});

it('leaves a limit that is no plain number to the user', async () => {
  const { stdout } = await convert({
    'apps/gateway/src/limits/limits.ts':
      'export const LIMITS = {\n  body: 1024,\n  depth: DEPTH,\n};\n',
  });
  expect(stdout).toMatch(/Set each limit.*limits\.ts \(edited\)/s);
});

it('keeps the scripts, dependencies and versions that are the user’s', async () => {
  const { build: _, ...scripts } = MANIFEST.scripts;
  const { parse } = await convert({
    'package.json': windows(
      json({
        ...MANIFEST,
        scripts: {
          ...scripts,
          test: 'vitest run --bail 1',
          seed: 'A=1 node tools/bin/run.mjs seed.ts',
          hi: 'echo',
        },
        dependencies: { ...MANIFEST.dependencies, pg: '1.0.1', slugify: '1.6.5' },
        overrides: { a: '1' },
      }),
    ),
    'package-lock.json': json({
      packages: {
        'node_modules/pg': { version: '1.0.1' },
        'node_modules/@app/schematics': {},
        'tools/schematics': {},
      },
    }),
    'apps/billing/src/main.ts': `import 'ws';\nimport a from "express/lib";\nawait import('p-limit');\n`,
  });

  const install = 'node vendor/waybill-install.mjs';
  const now = parse('package.json');
  expect(now).toMatchObject({
    scripts: {
      start: `${install} && exec waybill start`,
      test: `${install} && vitest run --bail 1`,
      seed: `${install} && A=1 node --import @app/cli/register seed.ts`,
      hi: 'echo',
    },
    dependencies: { express: '^1.0.0', 'p-limit': '^1.0.0', pg: '1.0.1', slugify: '1.6.5' },
    devDependencies: { '@types/ws': '^1.0.0', '@app/cli': expect.stringContaining('file:vendor/') },
    overrides: { a: '1' },
  });
  expect(now.dependencies.zod).not.toBe('1.0.0');
  expect(json(now)).not.toMatch(
    /"(croner|diff|pretest|build|@app\/schematics|optionalDependencies)"/,
  );
  const { packages } = parse('package-lock.json');
  expect(packages).toMatchObject({
    'node_modules/pg': { version: '1.0.1' },
    'node_modules/zod': {},
  });
  expect(Object.keys(packages).filter((it) => /@app|^tools/.test(it))).toEqual([]);
});

it("keeps the user's options, rules and comments over the shared configuration", async () => {
  const { paths } = TSCONFIG.compilerOptions;
  const tsconfig = json({
    compilerOptions: {
      strict: true,
      lib: ['DOM'],
      paths: { ...paths, '@app/money/*': ['./libs/money/*'] },
    },
    include: [...TSCONFIG.include, 'scripts/**/*'],
  });
  const { read, parse } = await convert({
    'tsconfig.json': windows(
      tsconfig
        .replace('"lib"', '/* For "fetch" */\n"lib"')
        .replace('true,', 'true, // Stays')
        .replace('"DOM"', '"DOM",'),
    ),
    '.oxlintrc.json': json({
      rules: { eqeqeq: 'error', 'max-lines': 'warn', 'no-console': 'error' },
      overrides: [...LINT.overrides, { files: ['mine'] }],
    }),
    'nest-cli.json': json({
      collection: '@app/schematics',
      generateOptions: { spec: false },
      projects: { platform: {}, money: {} },
    }),
    '.gitignore': `${BARE['.gitignore']}mine\nvendor`,
    '.dockerignore': lines('* !tools !mine'),
  });

  expect(read('tsconfig.json')).toMatch(/\/\/ Stays.*\/\* For "fetch" \*\/\s+"lib"/s);
  expect(JSON.parse(read('tsconfig.json')!.replaceAll(/^\uFEFF?\/.*/gm, ''))).toEqual({
    extends: '@app/cli/config/tsconfig.json',
    compilerOptions: {
      lib: ['DOM'],
      noImplicitOverride: false,
      paths: { '@app/contracts': paths['@app/contracts'], '@app/money/*': ['./libs/money/*'] },
    },
    include: ['apps', 'libs', 'test', 'scripts/**/*'],
  });
  const { rules, overrides } = parse('.oxlintrc.json');
  expect(rules).toEqual({
    'max-lines': 'warn',
    'no-console': 'error',
    'no-warning-comments': 'off',
  });
  expect(overrides).toEqual([{ files: ['mine'] }]);
  expect(parse('nest-cli.json')).toEqual({
    collection: '@app/cli',
    generateOptions: { spec: false },
    projects: { money: {} },
  });
  expect(read('.dockerignore')).toMatch(/^\*\n!tools\n!mine\n.*!vendor\n/s);
  expect(read('.gitignore')).toMatch(/\nmine\nvendor\n!\/vendor\/\n.*!\/vendor\/app-\*\.tgz\n/s);
});

it('leads imports to the packages, and lists those that lead nowhere', async () => {
  const { stdout, read } = await convert({
    'test/e2e/a.spec.ts': windows(
      `import {\n  sharedStack,\n  type TestStack,\n} from "../support/stack.js";\n`,
    ),
    'test/b.spec.ts': "import { Jobs } from '../libs/platform/src/jobs/index.js';\n",
    'test/c.spec.ts': "import { startStack } from './support/stack.js';\n",
    'libs/platform/src/mine/index.ts': '',
    'apps/billing/src/main.ts': "import '@app/platform/mine';\nimport '@app/platform/jobs';\n",
  });

  expect(read('test/e2e/a.spec.ts')).toContain('\r\n} from "@app/cli/testing";\r\n');
  expect(read('test/b.spec.ts')).toContain("from '@app/platform/jobs'");
  expect(stdout).toMatch(
    /is gone:\s+apps\/billing\/src\/main.ts: @app\/platform\/mine\s+test\/c.spec.ts: test\/support\/stack.ts\n/,
  );
});

it('converts again after it was undone, though Git ignores vendor', async () => {
  const { root } = await convert({ '.gitignore': 'vendor\n' });
  const converted = git(root, 'status', '--porcelain', '--untracked-files');
  git(root, 'restore', '.');
  git(root, 'clean', '-fd');
  expect(git(root, 'status', '--porcelain')).toBe('');

  await upgrade(root);

  expect(git(root, 'status', '--porcelain', '--untracked-files')).toBe(converted);
});

it('refuses a workspace that it cannot read, or could not restore', async () => {
  const refusals = [
    [{ 'waybill.base': 'x' }, 'waybill.base cannot be read'],
    [{ 'waybill.json': undefined }, 'Restore it from Git'],
    [{ 'tsconfig.json': '{' }, 'tsconfig.json is not valid JSON'],
    [{ 'tsconfig.json': json({ compilerOptions: { paths: { '@app/cli': ['a'] } } }) }, 'Rename it'],
    [{ '.gitignore': 'lease.ts\n' }, 'Commit them first:\n  libs/platform/src/jobs/lease.ts'],
  ] as const;
  for (const [edits, reason] of refusals) await expectRefusal(workspaceOf(BARE, edits), reason);
});
