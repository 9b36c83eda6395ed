import { statSync, watchFile } from 'node:fs';
import colors from 'picocolors';
import { buildApps } from '../build/build.js';
import { Watcher } from '../build/watcher.js';
import { checkIds } from '../workspace/service-ids.js';
import { GATEWAY, readServices } from '../workspace/services.js';
import { killChildren, type Child } from './child.js';
import type { Selection } from './layout.js';
import { startDemo, startSampleRouting } from './sample.js';
import { chooseServers, type Servers } from './servers.js';
import { readStackSettings, type StackSettings } from './settings.js';
import { Spares } from './spares.js';
import { Stack } from './stack.js';
import { stopRequested } from './stop-request.js';
import { Supervisor } from './supervisor.js';
import { printAddresses, Terminal } from './terminal.js';

export interface StartOptions extends Selection {
  replicas: number;
  demo: boolean;
  watch: boolean;
}

const OUT_DIRECTORY = 'dist';
const CONFIGURATION = ['services.json', 'nest-cli.json', 'tsconfig.json'];

/** `npm start` and `npm run dev`. Ends the process once everything it started has stopped. */
export async function start(options: StartOptions): Promise<never> {
  const settings = readStackSettings(process.env);
  const services = readServices();
  await checkIds(services);
  const servers = await chooseServers(settings);
  const routing = await startSampleRouting(process.env);
  const terminal = new Terminal();
  const env = { ...appDefaults(), ...process.env, ...(routing && { ROUTING_URL: routing.url }) };
  const spares = options.watch ? new Spares(env) : undefined;

  const stack: Stack = new Stack({
    services,
    settings,
    servers,
    instances: options.replicas,
    only: options.only,
    debug: options.debug,
    env,
    spares,
    outDirectory: OUT_DIRECTORY,
    build: async (apps) => {
      await (options.watch ? watch(apps) : buildApps(apps, OUT_DIRECTORY));
      // After the build, which says better what is wrong with code that does not load.
      await supervisor.writeSchemas(stack.services);
    },
    reporter: terminal,
    onCrash: (app, ending) => void supervisor.recover(app, ending),
  });
  const supervisor: Supervisor = new Supervisor(stack, terminal, spares);
  const watcher = new Watcher(OUT_DIRECTORY, {
    onError: (message) => terminal.problem(message),
    onChange: (changed) => void supervisor.reload(changed),
  });
  const watch = (apps: string[]): Promise<void> =>
    new Promise((built, failed) => void watcher.watch(apps, built).catch(failed));

  terminal.expect(stack.apps.map((app) => app.label));
  terminal.notice('Starting Kafka, Postgres and the apps');
  const stopped = stopRequested();
  let demo: Child | undefined;
  try {
    const started = stack.start();
    if (options.watch) followConfiguration(started, { stack, supervisor, watcher, terminal });
    if (await Promise.race([started.then(() => true), stopped])) {
      printReady(stack, settings);
      spares?.refill();
      reportLostServers(servers, terminal, stopped);
      // The demo needs every service.
      if (options.demo && stack.services.length === services.length) {
        demo = startDemo(stack.graphqlUrl, (line) => terminal.line('demo', line));
      }
      await stopped;
    }
    terminal.notice('Stopping');
  } finally {
    supervisor.stop();
    await demo?.stop();
    await stack.stop();
    await killChildren();
  }
  process.exit(0);
}

/** Takes up what `generate service` and `generate library` add, one change at a time. */
function followConfiguration(
  started: Promise<void>,
  {
    stack,
    supervisor,
    watcher,
    terminal,
  }: { stack: Stack; supervisor: Supervisor; watcher: Watcher; terminal: Terminal },
): void {
  // A stack that has failed to start follows nothing.
  let turn = new Promise<void>((resolve) => void started.then(resolve, () => undefined));
  const changeTimes = (): (number | undefined)[] =>
    CONFIGURATION.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs);
  let seen = changeTimes();
  // A generator changes two of the files, and the first turn takes up both.
  const follow = async (): Promise<void> => {
    const before = seen;
    seen = changeTimes();
    const changed = CONFIGURATION.filter((_, index) => seen[index] !== before[index]);
    if (changed.includes('services.json')) await supervisor.relist();
    if (changed.length > 0) await watcher.watch([GATEWAY.name, ...stack.services]);
  };
  for (const file of CONFIGURATION) {
    // By polling, which also sees an editor replace the file.
    watchFile(file, { interval: 200 }, () => {
      turn = turn.then(follow).catch((error: Error) => terminal.problem(error.message));
    });
  }
}

/** The apps write to a pipe, so they cannot tell who reads, or whether it shows colours. */
function appDefaults(): NodeJS.ProcessEnv {
  return {
    AUTH_MODE: 'open',
    LOG_FORMAT: 'pretty',
    [colors.isColorSupported ? 'FORCE_COLOR' : 'NO_COLOR']: '1',
  };
}

function printReady(stack: Stack, { kafkaBrokers, postgresUrl }: StackSettings): void {
  const postgres = new URL(postgresUrl);
  postgres.password = '';
  const rows: [string, string][] = [
    ['Playground', stack.graphqlUrl],
    ['Console', new URL('/console', stack.graphqlUrl).href],
  ];
  for (const { app, label, url } of stack.apps) if (app !== GATEWAY.name) rows.push([label, url]);
  for (const { inspector } of stack.apps) if (inspector) rows.push(['Inspector', inspector]);
  rows.push(['Kafka', kafkaBrokers], ['Postgres', postgres.href]);
  printAddresses(`Ready in ${process.uptime().toFixed(1)} s. Ctrl-C stops everything.`, rows);
}

/** The apps are built to outlast a server, so the stack stays up and only says what happened. */
function reportLostServers(
  { kafka, postgres }: Servers,
  terminal: Terminal,
  stopped: Promise<void>,
): void {
  for (const [name, server] of [
    ['Kafka', kafka],
    ['Postgres', postgres],
  ] as const) {
    if (!server?.exited) continue;
    void Promise.race([stopped, server.exited]).then((ending) => {
      if (ending)
        terminal.problem(`${name} ended (${ending}). Start the stack again to get it back.`);
    });
  }
}
