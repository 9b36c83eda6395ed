// One stack, taken through its life: started, killed with no warning, started again, stopped.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Kafka, logLevel } from 'kafkajs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { appInstances } from '../../libs/cli/src/stack/layout.js';
import { chooseServers } from '../../libs/cli/src/stack/servers.js';
import { readStackSettings } from '../../libs/cli/src/stack/settings.js';
import { discardServers, isolatedVariables } from '../../libs/cli/src/testing/servers.js';
import { graphqlAt } from '../scaffold/workspace.js';
import {
  copyWorkspace,
  LEDGER,
  NOTES,
  processTree,
  runWaybill,
  survivors,
} from './workspace-copy.js';

const env = await isolatedVariables([
  ...appInstances([NOTES, LEDGER, { name: 'orders', port: 4003 }], 2, 0),
  { app: 'notes', label: 'inspector', port: 9229 },
]);
const settings = readStackSettings(env);
const admin = new Kafka({ brokers: [settings.kafkaBrokers], logLevel: logLevel.NOTHING }).admin();
let root: string;
let stack: ReturnType<typeof runWaybill>;

const notes = async (port = NOTES.port): Promise<any> =>
  (await fetch(`http://127.0.0.1:${port + settings.portOffset}`)).json();

const waybill = (line: string) => runWaybill(root, env, ...line.split(' ')).child;

async function start(...args: string[]) {
  stack = runWaybill(root, env, 'start', ...args);
  await expect.poll(stack.output, { timeout: 220_000 }).toContain('Ready in');
}

beforeAll(async () => {
  root = await copyWorkspace(env.WAYBILL_DATA_DIR);
  await writeFile(join(root, '.env'), '\uFEFFexport GREETING="good day"\r\n');
  await writeFile(join(root, 'package.json'), `\uFEFF${await readFile('package.json', 'utf8')}`);
});

afterAll(async () => {
  stack.child.kill();
  await stack.child;
  await discardServers(await chooseServers(settings), env.WAYBILL_DATA_DIR);
});

it('starts each instance with its own role, the .env file and a labelled log', async () => {
  await start('--replicas', '2', '--only', 'notes', '--debug', 'notes');

  expect(await notes(NOTES.port + 100)).toMatchObject({
    starts: 2,
    current_user: 'notes_service',
    greeting: 'good day',
    welcome: 'Welcome',
  });
  expect(stack.output()).toMatch(/^notes#2 \| taking notes$/m);
  await expect
    .poll(stack.output)
    .toContain(`http://127.0.0.1:${4000 + settings.portOffset}/graphql`);
});

it('runs only the services that are named, and an inspector for the first instance', async () => {
  await expect(notes(LEDGER.port)).rejects.toThrow('fetch failed');
  const inspector = `127.0.0.1:${9229 + settings.portOffset}`;
  expect(stack.output().match(/^.*Debugger listening.*\//gm)).toEqual([
    `notes   | Debugger listening on ws://${inspector}/`,
  ]);
  expect((await fetch(`http://${inspector}/json/version`)).ok).toBe(true);
  expect((await waybill('start --only notes,nots')).stderr).toContain('There is no app "nots"');
});

it('runs a script in a service that is stopped, and fails when the script does', async () => {
  const stored = await waybill('run ledger apps/ledger/scripts/enter.ts rent');
  const [failed, cycle] = await Promise.all([
    waybill('run ledger apps/ledger/scripts/enter.ts fine --fail'),
    waybill('run ledger apps/notes/src/post.ts'),
  ]);

  expect(stored.exitCode, stored.all).toBe(0);
  expect(stored.all).not.toMatch(/listening|entered/);
  expect(failed).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Not today') });
  expect(cycle).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Relation<Post>') });
});

it('names the ports that are taken, and leaves the stack that has them alone', async () => {
  const second = await waybill('start');

  expect(second.exitCode).toBe(1);
  expect(second.stderr).toContain(
    `Port ${NOTES.port + settings.portOffset}, for notes, is already`,
  );
  expect(await notes()).toMatchObject({ starts: 2 });
});

it('starts an app again when it crashes', async () => {
  process.kill((await notes()).pid, 'SIGKILL');

  await expect.poll(notes).toMatchObject({ starts: 3 });
});

it('leaves no process behind when it is killed', async () => {
  await admin.connect();
  await admin.createTopics({ topics: [{ topic: 'kept' }], waitForLeaders: false });
  await admin.disconnect();
  const pids = await processTree(stack.child.pid!);
  expect(await survivors(pids)).toContainEqual(expect.stringMatching(/node|MainThread/));

  stack.child.kill('SIGKILL');

  await expect.poll(() => survivors(pids), { interval: 250 }).toEqual([]);
});

it('starts again after that, with the data of both servers', async () => {
  await waybill('generate library money');
  await writeFile(join(root, 'apps/ledger/schema.graphql'), 'type Query { removed: String }');
  await start('--watch');

  // By then the gateway has the schemas that the code gives.
  const gateway = `http://127.0.0.1:${4000 + settings.portOffset}/graphql`;
  const answer = await fetch(gateway, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ query: '{ __type(name: "Query") { fields { name } } }' }),
  });
  expect(await answer.text()).not.toContain('removed');
  expect(await notes()).toMatchObject({ starts: 4 });
  await admin.connect();
  expect(await admin.listTopics()).toContain('kept');
  await admin.disconnect();
});

it('sends what the script published, once the service runs', async () => {
  await expect.poll(() => stack.output().match(/entered \w+/g)).toEqual(['entered rent']);
});

it('keeps an app running while its code is broken, and restarts only it once mended', async () => {
  const main = join(root, 'apps/notes/src/main.ts');
  const code = await readFile(main, 'utf8');

  await writeFile(main, `${code} }`);
  await expect.poll(stack.output).toContain('The build failed');
  expect(await notes()).toMatchObject({ release: 'first', starts: 4 });

  await writeFile(main, `import './post.js'; ${code}`);
  await expect.poll(stack.output).toContain('Relation<Post>');

  const library = "import { MoneyService } from '@app/money';";
  await writeFile(main, library + code.replace("'first'", 'MoneyService.name'));
  await expect.poll(notes).toMatchObject({ release: 'MoneyService' });
  expect(stack.output()).toMatch(/Restarting notes$/m);
});

it('restarts an app when one of its assets changes', async () => {
  await writeFile(join(root, 'apps/notes/src/templates/welcome.hbs'), 'Hello');

  await expect.poll(notes).toMatchObject({ welcome: 'Hello' });
});

it('runs a service that is generated meanwhile, and serves its API', async () => {
  const { pid } = await notes();
  const graphql = graphqlAt(4000 + settings.portOffset);

  await waybill('generate service orders');

  await expect
    .poll(() => graphql('{ ordersItems { nodes { id } } }'), { timeout: 120_000, interval: 250 })
    .toEqual({ ordersItems: { nodes: [] } });
  expect(await notes()).toMatchObject({ pid });
});

it('goes on while services.json is broken, and stops a service that is taken off it', async () => {
  const list = join(root, 'services.json');
  const { notes: _, ...others } = JSON.parse(await readFile(list, 'utf8'));

  await writeFile(list, '{');
  await expect.poll(stack.output).toContain('services.json is not valid JSON');
  expect(await notes()).toMatchObject({ status: 'ok' });

  await writeFile(list, JSON.stringify(others));
  await expect.poll(() => notes().catch(() => 'stopped')).toBe('stopped');
});

it('stops everything on Ctrl-C', async () => {
  const pids = await processTree(stack.child.pid!);

  stack.child.kill('SIGINT');

  expect((await stack.child).exitCode).toBe(0);
  await expect.poll(() => survivors(pids), { interval: 250 }).toEqual([]);
});
