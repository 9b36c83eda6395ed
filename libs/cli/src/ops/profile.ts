import { access, constants, writeFile } from 'node:fs/promises';
import type { Profiler } from 'node:inspector';
import { dirname, resolve } from 'node:path';
import { CommandError } from '../workspace/command-error.js';
import { HttpApi } from './http-api.js';
import { OpsClient, type CommonOptions } from './ops-client.js';
import { printJson, printTable } from './output.js';

const FUNCTIONS_SHOWN = 15;

export interface ProfileOptions extends CommonOptions {
  seconds: number;
  out?: string;
  instance?: string;
}

interface Recording {
  instance: string;
  profile: Profiler.Profile;
}

interface HotFunction {
  name: string;
  location: string;
  /** In the function itself. V8 may charge an optimized function's time to its caller, though. */
  selfMs: number;
}

export async function profile(service: string, options: ProfileOptions): Promise<void> {
  const stamp = new Date().toISOString().replaceAll(/[-:]|\.\d+/g, '');
  const file = resolve(options.out ?? `${service}-${stamp}.cpuprofile`);
  await access(dirname(file), constants.W_OK).catch(() => {
    throw new CommandError(`Cannot write to the folder ${dirname(file)}.`);
  });
  const { instance, profile: recorded } = await record(service, options);
  await writeFile(file, JSON.stringify(recorded));

  const busy = selfTimes(recorded).filter(({ name }) => name !== '(idle)');
  const busyMs = busy.reduce((sum, { selfMs }) => sum + selfMs, 0);
  const totalMs = (recorded.endTime - recorded.startTime) / 1000;
  const hottest = busy.slice(0, FUNCTIONS_SHOWN);
  if (options.json) return printJson({ instance, file, totalMs, busyMs, hottest });

  const percent = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(1)}%`;
  console.log(
    `${instance} was busy for ${percent(busyMs, totalMs)} of ${Math.round(totalMs)} ms.\n`,
  );
  printTable(
    ['SELF', 'OF BUSY', 'FUNCTION', 'WHERE'],
    hottest.map((it) => [
      `${it.selfMs.toFixed(1)} ms`,
      percent(it.selfMs, busyMs),
      it.name,
      it.location,
    ]),
  );
  console.log(`\nLoad ${file} in the Performance panel of Chrome DevTools.`);
}

async function record(service: string, options: ProfileOptions): Promise<Recording> {
  const { seconds, instance, token } = options;
  if (instance) return HttpApi.ofService(instance, token).post('profile', { seconds });
  const client = await OpsClient.connect(options);
  client.services(service);
  return client.post(`${service}/profile`, { seconds });
}

/** Hottest first. A function has a node for each stack that it appears in. */
function selfTimes({ nodes, samples = [], timeDeltas = [] }: Profiler.Profile): HotFunction[] {
  const byPlace = new Map<string, HotFunction>();
  const byNode = new Map<number, HotFunction>();
  for (const { id, callFrame } of nodes) {
    const { functionName, url, lineNumber, columnNumber } = callFrame;
    const place = [functionName, url, lineNumber, columnNumber].join();
    const location =
      url && `${url.replace(/^.*\/(node_modules\/|(?=apps\/))/, '')}:${lineNumber + 1}`;
    const entry = byPlace.get(place) ?? {
      name: functionName || '(anonymous)',
      location,
      selfMs: 0,
    };
    byPlace.set(place, entry);
    byNode.set(id, entry);
  }
  // A delta is the time before its sample, so a sample lasts for the next one's.
  samples.forEach((id, index) => {
    const entry = byNode.get(id);
    if (entry) entry.selfMs += (timeDeltas[index + 1] ?? 0) / 1000;
  });
  return [...byPlace.values()].filter((it) => it.selfMs > 0).sort((a, b) => b.selfMs - a.selfMs);
}
