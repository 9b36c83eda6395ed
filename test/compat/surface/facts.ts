// A release's surface is a list of facts, such as "flag waybill start --watch". Each must stay true.
import { execa } from 'execa';
import { join } from 'node:path';
import { runIn, type App } from '../support/lab.js';
import { filesUnder, readJson, readText } from '../support/releases.js';

/** The rest of prom-client's own differ between systems and versions of Node. */
const RUNTIME_METRICS = /^waybill_(nodejs|process)_(?!cpu_|resident_|heap_size_|eventloop_)/;
/** Nest does not announce these, since they are not a controller's. */
const PLAIN_ROUTES = ['GET /health/live', 'GET /health/ready', 'GET /metrics', 'POST /graphql'];
const PARAMETERS = { ':service': ['transports'], ':action': ['retry', 'skip', 'replay'] };

export function recordedFacts(folder: string, ...kinds: string[]) {
  const lines = readText(folder, 'surface.txt').split('\n');
  const facts = lines.filter((line) => kinds.includes(line.split(' ')[0]!));
  if (facts.length === 0) throw new Error(`${folder} records no ${kinds.join(' or ')}`);
  return facts;
}

/** What was recorded and is no longer so, and what a recorded command newly requires. */
export function broken(recorded: string[], today: string[]) {
  const isNewDemand = (fact: string) => {
    const [command, demand] = fact.split(' requires ');
    return demand && recorded.includes(command!) && !recorded.includes(fact);
  };
  return [
    ...recorded
      .filter((it) => !it.includes(' requires ') && !today.includes(it))
      .map((it) => `Lost: ${it}`),
    ...today.filter(isNewDemand).map((it) => `New: ${it}`),
  ];
}

async function print(root: string, args: string[]): Promise<string[]> {
  const { failed, stdout, all } = await runIn(root, args);
  if (failed) throw new Error(`${args.join(' ')} failed:\n${all}`);
  return JSON.parse(stdout);
}

/** `scripts` is this folder, or its copy inside the checkout. */
export function settingFacts(root: string, scripts: string, recorded: string[] = []) {
  const values = recorded.flatMap((fact) => /^setting \w+ accepts (.+)/.exec(fact)?.[1] ?? []);
  return print(root, [join(scripts, 'print-settings.ts'), JSON.stringify([...new Set(values)])]);
}

export async function commandFacts(root: string, scripts: string) {
  const manifest = readJson(root, 'package.json');
  const facts = Object.keys(manifest.bin).map((name) => `command ${name} in package.json's bin`);
  const programs = [['waybill', 'tools/cli.ts']];
  for (const [name, text] of Object.entries<string>(manifest.scripts)) {
    if (name.startsWith('pre')) continue;
    facts.push(`command npm run ${name}`);
    const file = /run\.mjs (\S+)/.exec(text)?.[1];
    if (file && !file.startsWith('test/compat/')) programs.push([`npm run ${name}`, file]);
  }
  for (const program of programs) {
    facts.push(...(await print(root, [join(scripts, 'print-commands.ts'), ...program])));
  }
  const { stdout } = await execa({
    cwd: root,
  })`${process.execPath} ${manifest.bin.waybill} new --help`;
  const flags = stdout.match(/--[a-z-]+/g) ?? [];
  return [...facts, 'command waybill new', ...flags.map((flag) => `flag waybill new ${flag}`)];
}

export async function metricFacts(root: string, apps: Record<string, App>) {
  const facts = new Set<string>();
  // The counter of a rare event is in no scrape until the event has happened.
  const library = join(root, 'libs/platform/src');
  for (const file of filesUnder(library).filter((it) => !it.endsWith('.spec.ts'))) {
    for (const [, name] of readText(library, file).matchAll(/\.counter\(\s*'(\w+)'/g)) {
      facts.add(`metric waybill_${name}`);
    }
  }
  for (const { url } of Object.values(apps)) {
    const text = await (await fetch(`${url}/metrics`)).text();
    for (const [, name, type] of text.matchAll(/^# TYPE (\w+) (\w+)/gm)) {
      if (RUNTIME_METRICS.test(name!)) continue;
      facts.add(`metric ${name}`).add(`metric ${name} is a ${type}`);
      for (const [, labels] of text.matchAll(new RegExp(`^${name}(?:_count)?{(.*)}`, 'gm'))) {
        for (const [, label] of labels!.matchAll(/(\w+)="(?:[^"\\]|\\.)*"/g)) {
          facts.add(`metric ${name} has the label ${label}`);
        }
      }
    }
  }
  return [...facts];
}

/** The routes that apps may have, going by what they log at LOG_LEVEL=debug. */
export function announcedRoutes(apps: Record<string, App>) {
  return Object.entries(apps).flatMap(([name, app]) => {
    const mapped = [...app.output().matchAll(/Mapped {(\S+), (\w+)}/g)].flatMap(
      ([, path, method]) => {
        const parameter = /:\w+/.exec(path!)?.[0];
        const paths = parameter
          ? PARAMETERS[parameter].map((it) => path!.replace(parameter, it))
          : [path];
        return paths.map((it) => `${method} ${it}`);
      },
    );
    return [...new Set([...mapped, ...PLAIN_ROUTES])].map((route) => `route ${name} ${route}`);
  });
}

/** Those of the routes that are served. A refusal of the empty request shows that as well. */
export async function servedRoutes(apps: Record<string, App>, routes: string[]) {
  const served: string[] = [];
  for (const route of routes) {
    const [, name, method, path] = route.split(' ');
    const response = await fetch(apps[name!]!.url + path, {
      method,
      headers: { 'content-type': 'application/json' },
      body: method === 'POST' ? '{}' : undefined,
      redirect: 'manual',
    });
    if (!(await response.text()).includes(`Cannot ${method} /`)) served.push(route);
  }
  return served;
}
