import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { killChildren } from '../../libs/cli/src/stack/child.js';
import { stopRequested } from '../../libs/cli/src/stack/stop-request.js';

/** Gives a run a folder, ends all that it started, and exits with 1 if it reports a problem. */
export async function supervise(
  { json, keep }: { json?: string; keep?: boolean },
  run: (directory: string) => Promise<{ problems: string[] }>,
) {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-chaos-'));
  let ending: 'passed' | 'failed' | 'interrupted' = 'failed';
  try {
    console.log(`Starting Kafka, Postgres and the services in ${directory}`);
    const report = await Promise.race([run(directory), stopRequested()]);
    if (report) {
      if (json) await writeFile(json, `${JSON.stringify(report, null, 2)}\n`);
      if (report.problems.length === 0) ending = 'passed';
    } else {
      ending = 'interrupted';
    }
  } catch (error) {
    console.error(error);
  }
  await killChildren();
  if (keep || ending === 'failed') console.log(`The logs and data stay in ${directory}`);
  else await rm(directory, { recursive: true, force: true, maxRetries: 5 });
  process.exit(ending === 'passed' ? 0 : 1);
}
