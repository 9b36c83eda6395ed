import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa, type Options } from 'execa';
import { CommandError } from '../workspace/command-error.js';
import { readManifest } from '../workspace/manifest.js';
import { readCatalog, type Catalog } from './catalog.js';

/** The workspace as it was at one of Git's commits. */
export class Revision {
  private constructor(
    readonly ref: string,
    private readonly commit: string,
  ) {}

  static async find(ref: string): Promise<Revision> {
    await git(['rev-parse', '--git-dir']);
    const verify = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`];
    const commit = await git(verify).catch(() => {
      throw new CommandError(
        `Git knows no commit "${ref}". If it is a remote's, or the clone is shallow, fetch it first.`,
      );
    });
    return new Revision(ref, commit);
  }

  /** The messages of the commits that came after it. */
  laterMessages(): Promise<string> {
    return git(['log', '--format=%B', `${this.commit}..HEAD`, '--']);
  }

  /** `undefined` if the repository had no workspace here at the time. */
  async readCatalog(): Promise<Catalog | undefined> {
    if (!(await git(['ls-tree', this.commit, 'services.json']))) return undefined;
    const folder = await mkdtemp(join(tmpdir(), 'waybill-revision-'));
    const root = join(folder, 'workspace');
    try {
      await this.checkOut(root, join(folder, 'index'));
      // Today's library runs older services, and both sides are then described by the same code.
      await rm(join(root, 'libs/platform'), { recursive: true, force: true });
      await symlink(resolve('node_modules'), join(folder, 'node_modules'));
      const read = (): Promise<Catalog> => readCatalog(root, `the contracts at ${this.ref}`);
      return await read().catch(async (error: unknown) => {
        if (!/Cannot find (package|module)/.test(String(error))) throw error;
        if (!(await installDropped(root))) throw error;
        return read();
      });
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** Through an index of its own, so that the repository is left as it is. */
  private async checkOut(root: string, index: string): Promise<void> {
    const prefix = await git(['rev-parse', '--show-prefix']);
    const gitDir = await git(['rev-parse', '--absolute-git-dir']);
    await mkdir(root);
    await git(['read-tree', '--reset', '-u', '--no-sparse-checkout', `${this.commit}:${prefix}`], {
      cwd: root,
      env: { GIT_DIR: gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: index },
    });
  }
}

/** Installs, under `root`, the packages that it had and that the workspace no longer has. */
async function installDropped(root: string): Promise<boolean> {
  const { dependencies = {} } = readManifest(root);
  const dropped = Object.entries(dependencies)
    .filter(([name]) => !name.startsWith('@app/') && !existsSync(join('node_modules', name)))
    .map(([name, version]) => `${name}@${version}`);
  if (dropped.length === 0) return false;
  console.error(`Installing what the older code imports: ${dropped.join(', ')}`);
  // In a folder with no package.json, or npm would install all the others too.
  const packages = join(root, '..', 'dropped');
  const flags = ['--prefix', packages, '--ignore-scripts', '--legacy-peer-deps'];
  await cp(join(root, '.npmrc'), join(packages, '.npmrc')).catch(() => undefined);
  const { failed, stderr } = await execa('npm', ['install', ...flags, ...dropped], {
    cwd: root,
    reject: false,
  });
  if (failed) throw new CommandError(`npm could not install them:\n${stderr}`);
  await symlink(join(packages, 'node_modules'), join(root, 'node_modules'));
  return true;
}

async function git(args: string[], options: Pick<Options, 'cwd' | 'env'> = {}): Promise<string> {
  const { failed, stdout, stderr, code } = await execa('git', args, { ...options, reject: false });
  if (!failed) return stdout;
  const reason = code === 'ENOENT' ? 'Git is not installed.' : stderr;
  throw new CommandError(`The earlier contracts come from Git, which failed: ${reason}`);
}
