import { cp, mkdir, symlink, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { execa } from 'execa';

export const NOTES = { name: 'notes', port: 4001 };

const COPIED = ['apps/gateway/src', 'libs', 'tools', 'package.json', 'tsconfig.json'];

/** This workspace's tools and gateway with one tiny service, in a path with a space. */
export async function copyWorkspace(parent: string) {
  const root = join(parent, 'my workspace');
  const filter = (path: string) => !path.includes('simulator');
  for (const path of COPIED) await cp(path, join(root, path), { recursive: true, filter });
  await symlink(resolve('node_modules'), join(root, 'node_modules'));
  await writeFile(join(root, 'services.json'), JSON.stringify({ notes: { port: NOTES.port } }));
  await mkdir(join(root, 'apps/notes/src'), { recursive: true });
  await cp('test/stack/notes-service.ts', join(root, 'apps/notes/src/main.ts'));
  await writeFile(join(root, 'apps/notes/src/app.module.ts'), 'export class AppModule {}');
  return root;
}

/** Runs `waybill start`, with none of the variables that point the tests at their servers. */
export function runStart(root: string, env: Record<string, string>, ...args: string[]) {
  const { KAFKA_BROKERS: _, POSTGRES_URL: __, ...inherited } = process.env;
  const child = execa(process.execPath, ['tools/bin/waybill.mjs', 'start', ...args], {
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
  const { stdout } = await execa('ps', ['-A', '-o', 'pid=,ppid=,stat=,comm='], { lines: true });
  return stdout
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state?.startsWith('Z'))
    .map(([pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }));
}
