import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';

/** Has `build` fill the folder `target` anew, unless it was last filled under the same `stamp`. */
export async function fillIfStale(target, stamp, build) {
  const isCurrent = () =>
    existsSync(`${target}/.source`) && readFileSync(`${target}/.source`, 'utf8') === stamp;
  if (isCurrent()) return;
  // Built beside its place, so that a command which runs at the same time never sees half of it.
  const [draft, old] = ['draft', 'old'].map((it) => `${target}-${it}-${process.pid}`);
  try {
    mkdirSync(draft, { recursive: true });
    await build(draft);
    writeFileSync(`${draft}/.source`, stamp);
    if (isCurrent()) return;
    if (existsSync(target)) renameSync(target, old);
    renameSync(draft, target);
  } catch (error) {
    if (!isCurrent()) throw error;
  } finally {
    for (const path of [draft, old]) rmSync(path, { recursive: true, force: true });
  }
}
