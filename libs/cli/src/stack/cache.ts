import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** Shared by all of a user's workspaces. */
export function userCache(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'waybill');
}

/** Root runs some servers as another user, who may not enter root's home. */
export function programCache(): string {
  return process.getuid?.() === 0 ? '/var/cache/waybill' : userCache();
}

/** Fills `directory` unless it exists. It appears whole or not at all, however many try at once. */
export async function fillOnce(
  directory: string,
  fill: (draft: string) => Promise<void>,
): Promise<void> {
  if (existsSync(directory)) return;
  await mkdir(dirname(directory), { recursive: true });
  const draft = await mkdtemp(`${directory}.draft-`);
  try {
    await chmod(draft, 0o755);
    await fill(draft);
    await rename(draft, directory);
  } catch (error) {
    if (!existsSync(directory)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
