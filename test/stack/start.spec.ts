// One stack, taken through its life: started, killed with no warning, started again, stopped.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Kafka, logLevel } from 'kafkajs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { appInstances } from '../../tools/stack/layout.js';
import { chooseServers } from '../../tools/stack/servers.js';
import { readStackSettings } from '../../tools/stack/settings.js';
import { discardServers, isolatedVariables } from '../support/servers.js';
import { copyWorkspace, NOTES, processTree, runStart, survivors } from './workspace-copy.js';

const env = await isolatedVariables(appInstances([NOTES], 2, 0));
const settings = readStackSettings(env);
const admin = new Kafka({ brokers: [settings.kafkaBrokers], logLevel: logLevel.NOTHING }).admin();
let root: string;
let stack: ReturnType<typeof runStart>;

const notes = async (port = NOTES.port): Promise<any> =>
  (await fetch(`http://127.0.0.1:${port + settings.portOffset}`)).json();

async function start(...args: string[]) {
  stack = runStart(root, env, ...args);
  await expect.poll(stack.output, { timeout: 110_000 }).toContain('Ready in');
}

beforeAll(async () => {
  root = await copyWorkspace(env.WAYBILL_DATA_DIR);
  await writeFile(join(root, '.env'), '\uFEFFexport GREETING="good day"\r\n');
});

afterAll(async () => {
  stack.child.kill();
  await stack.child;
  await discardServers(await chooseServers(settings), env.WAYBILL_DATA_DIR);
});

it('starts each replica with its own role, the .env file and a labelled log', async () => {
  await start('--replicas', '2');

  expect(await notes(NOTES.port + 100)).toMatchObject({
    starts: 2,
    current_user: 'notes_service',
    greeting: 'good day',
  });
  expect(stack.output()).toMatch(/^notes#2 \| taking notes$/m);
  await expect
    .poll(stack.output)
    .toContain(`http://127.0.0.1:${4000 + settings.portOffset}/graphql`);
});

it('names the ports that are taken, and leaves the stack that has them alone', async () => {
  const second = await runStart(root, env).child;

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
  await start('--watch');

  expect(await notes()).toMatchObject({ starts: 4 });
  await admin.connect();
  expect(await admin.listTopics()).toContain('kept');
  await admin.disconnect();
});

it('keeps an app running while its code is broken, and restarts only it once mended', async () => {
  const main = join(root, 'apps/notes/src/main.ts');
  const code = await readFile(main, 'utf8');

  await writeFile(main, `${code} }`);
  await expect.poll(stack.output).toContain('The build failed');
  expect(await notes()).toMatchObject({ release: 'first', starts: 4 });

  await writeFile(main, code.replace("'first'", "'second'"));
  await expect.poll(notes).toMatchObject({ release: 'second' });
  expect(stack.output()).toMatch(/Restarting notes$/m);
});

it('stops everything on Ctrl-C', async () => {
  const pids = await processTree(stack.child.pid!);

  stack.child.kill('SIGINT');

  expect((await stack.child).exitCode).toBe(0);
  await expect.poll(() => survivors(pids), { interval: 250 }).toEqual([]);
});
