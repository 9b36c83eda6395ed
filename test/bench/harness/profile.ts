import { mkdir, writeFile } from 'node:fs/promises';
import type { Profiler } from 'node:inspector';
import { dirname } from 'node:path';

const SHOWN = 20;

/** Saves a profile for Chrome's DevTools, and prints the functions with the most own time. */
export async function saveProfile(file: string, profile: Profiler.Profile) {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, JSON.stringify(profile));

  const hits = new Map<string, number>();
  let total = 0;
  for (const { callFrame, hitCount = 0 } of profile.nodes) {
    const { functionName, url, lineNumber } = callFrame;
    const place = url && `${url.replace(/.*\/(node_modules|build)\//, '')}:${lineNumber + 1}`;
    const name = `${functionName || '(anonymous)'} ${place}`;
    hits.set(name, (hits.get(name) ?? 0) + hitCount);
    total += hitCount;
  }
  console.log(`    ${file}`);
  for (const [name, count] of [...hits].toSorted((a, b) => b[1] - a[1]).slice(0, SHOWN)) {
    console.log(`    ${((100 * count) / total).toFixed(1).padStart(5)}%  ${name}`);
  }
}
