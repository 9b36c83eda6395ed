import { readFileSync } from 'node:fs';
import { cp, mkdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { program } from '../support/programs.js';

export const NOTES = { name: 'notes', port: 4001 };
export const LEDGER = { name: 'ledger', port: 4002 };

const COPIED = ['apps/gateway/src', 'libs/contracts', 'package.json'];

const FILES = {
  'tsconfig.json': readFileSync('tools/new/files/tsconfig.json.template', 'utf8'),
  'services.json': JSON.stringify({ notes: { port: NOTES.port }, ledger: { port: LEDGER.port } }),
  'nest-cli.json':
    '{ "projects": { "notes": { "compilerOptions": { "assets": ["templates"] } } } }',
  'apps/notes/src/app.module.ts': 'export class AppModule {}',
  'apps/notes/src/templates/welcome.hbs': 'Welcome',
  'apps/notes/src/post.ts': `import { Remark } from './remark.js';
    export class Post { static remarks = () => Remark }`,
  'apps/notes/src/remark.ts': `import { ManyToOne } from 'typeorm';
    import { Post } from './post.js';
    export class Remark { @ManyToOne(() => Post) post!: Post }`,
  'apps/ledger/src/main.ts': `import { startService } from '@app/platform/service';
    import { AppModule } from './app.module'; // With no extension, as in Nest 11.
    await startService(AppModule);`,
  'apps/ledger/scripts/enter.ts': `import { Outbox } from '@app/platform/kafka';
    import { DataSource } from 'typeorm';
    import { Entries } from '../src/app.module.js';
    export default (app, [text, flag]) => app.get(DataSource).transaction(async (tx) => {
      await app.get(Outbox).publish(tx, Entries, { text });
      if (flag === '--fail') throw new Error('Not today');
    });`,
};

/** A workspace on this one's packages, with two tiny services, in a path with a space. */
export async function copyWorkspace(parent: string) {
  const root = join(parent, 'my workspace');
  for (const path of COPIED) await cp(path, join(root, path), { recursive: true });
  await symlink(resolve('node_modules'), join(root, 'node_modules'));
  for (const [path, text] of Object.entries(FILES)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  await cp('test/stack/notes-service.ts', join(root, 'apps/notes/src/main.ts'));
  await cp('test/stack/ledger-service.ts', join(root, 'apps/ledger/src/app.module.ts'));
  return root;
}

/** Runs `waybill`, with none of the variables that point the tests at their servers. */
export function runWaybill(root: string, env: Record<string, string>, ...args: string[]) {
  const { KAFKA_BROKERS: _, POSTGRES_URL: __, ...inherited } = process.env;
  const child = execa(process.execPath, [resolve('libs/cli/bin/waybill.js'), ...args], {
    cwd: root,
    env: { ...inherited, NO_COLOR: '1', ...env },
    extendEnv: false,
    all: true,
    reject: false,
  });
  let output = '';
  child.all.on('data', (chunk: Buffer) => (output += chunk.toString()));
  return { child, output: () => output };
}

/** The process and everything below it. */
export async function processTree(root: number) {
  const all = await liveProcesses();
  const tree = [root];
  for (const parent of tree) tree.push(...all.filter((p) => p.parent === parent).map((p) => p.pid));
  return tree;
}

export async function survivors(pids: number[]) {
  return (await liveProcesses()).filter(({ pid }) => pids.includes(pid)).map((p) => p.command);
}

async function liveProcesses() {
  const { stdout } = await execa(await program('ps'), ['-A', '-o', 'pid=,ppid=,stat=,comm='], {
    lines: true,
  });
  return stdout
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state?.startsWith('Z'))
    .map(([pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }));
}
