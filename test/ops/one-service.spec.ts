// The commands and the console with no gateway, from a folder that is no workspace.
import { Operator } from '@app/platform/ops';
import { execaNode } from 'execa';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { freePort, isListening } from '../../libs/cli/src/stack/ports.js';
import { createTestDatabase } from '../../libs/platform/src/testing/test-database.js';
import { openBrowser } from '../support/browser.js';
import { world } from './fixtures.js';
import { JWT, startDesk, tokenFor, type Desk } from './workspace.js';

const cwd = await mkdtemp(join(tmpdir(), 'waybill-test-'));
let desk: Desk;
let token: string;

const waybill = (line: string | string[], env = {}, folder = cwd) =>
  execaNode(resolve('libs/cli/bin/waybill.js'), Array.isArray(line) ? line : line.split(' '), {
    cwd: folder,
    env: { API_TOKEN: token, NO_COLOR: '1', ...env },
    nodeOptions: [],
    reject: false,
  });

async function json(line: string, folder = cwd) {
  const { exitCode, stdout, stderr } = await waybill(
    `${line} --url ${desk.url} --json`,
    {},
    folder,
  );
  expect(exitCode, stderr).toBe(0);
  return JSON.parse(stdout);
}

const failure = (exitCode: number, message: string) => ({
  exitCode,
  stderr: expect.stringContaining(message),
});

async function serveConsole(url = desk.url) {
  const command = waybill(`console --url ${url}`);
  const stop = () => (command.kill(), command);
  onTestFinished(async () => {
    await stop();
  });
  const [line] = await once(command.stdout, 'data');
  return { url: /http:\S+\/console/.exec(String(line))![0], stop };
}

beforeAll(async () => {
  // The project's own files, which mean something else than they do in a workspace.
  await mkdir(join(cwd, 'vendor'));
  for (const file of ['services.json', 'vendor/waybill.json', 'vendor/app-platform-1.tgz'])
    await writeFile(join(cwd, file), '[]');
  await writeFile(join(cwd, '.env'), 'PASSWORD=a$b');
  [desk, token] = await Promise.all([startDesk(JWT), tokenFor('ops')]);
});
afterAll(() => rm(cwd, { recursive: true }));
beforeEach(() => desk.reset());

test("the operator's commands work on a service's own address, from a workspace too", async () => {
  await desk.enqueue({ group: 'a', n: 1, error: 'boom' }, { group: 'b', n: 1, error: 'boom' });
  const [job] = await json('jobs list --group a');
  expect(job).toMatchObject({ service: desk.name, state: 'blocked' });
  // The service counts its backlog every few seconds.
  await expect
    .poll(() => json('doctor', '.'))
    .toMatchObject([
      { check: 'Kafka', status: 'ok' },
      { check: 'Postgres', status: 'ok' },
      { check: `service ${desk.name}`, status: 'warning' },
    ]);

  world.broken = false;
  expect(await json(`jobs retry ${job.id}`)).toMatchObject({ changed: 1 });
  expect(await json('erase --group b --yes')).toMatchObject({ services: [{ jobs: 1 }] });
  await expect.poll(() => world.handled).toEqual(['a1']);
});

test('a missing token, a missing address and a wrong one are each named', async () => {
  const other = createServer((_, response) => response.end('<p>Any page</p>'));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void other.close());
  const url = `http://127.0.0.1:${(other.address() as any).port}`;

  expect(await waybill(`jobs list --url ${desk.url}`, { API_TOKEN: '' })).toMatchObject(
    failure(1, 'Give a token'),
  );
  expect(await waybill('doctor')).toMatchObject(failure(1, "Give the service's address"));
  expect(await waybill(`tune --url ${url}`)).toMatchObject(failure(1, 'neither a gateway nor'));
  expect(await waybill(`console --url ${url}`)).toMatchObject(failure(1, 'is not a service'));
  expect(await waybill(`console --url http://127.0.0.1:${await freePort()}`)).toMatchObject(
    failure(3, 'No answer'),
  );
});

test("a workspace's commands refuse in one line, and the help leaves them out", async () => {
  const [help, ...refusals] = await Promise.all(
    ['--help', 'start --watch', 'generate job'].map((line) => waybill(line)),
  );
  expect(help.stdout).toMatch(/jobs.*console.*test/s);
  expect(help.stdout).not.toContain('generate');
  for (const { exitCode, stderr } of refusals) {
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/^"\w+" works only in a workspace[^\n]*$/);
  }
});

test("waybill test lends a Postgres, passes on the command's exit code, and leaves nothing", async () => {
  const script = `const url = new URL(process.env.POSTGRES_URL);
    require('net').connect(url.port, url.hostname, () => { console.log(url.port); process.exit(7) })`;
  const { exitCode, stdout } = await waybill(['test', '--', 'node', '-e', script], {
    POSTGRES_URL: '',
  });

  expect(exitCode).toBe(7);
  expect(await isListening(Number(stdout))).toBe(false);
  expect(await waybill('test -- no-such-program')).toMatchObject(failure(1, 'no such program'));
});

test('the console refuses other sites, forms, large bodies, other routes and callers with no token', async () => {
  const { url } = await serveConsole();
  const status = async (path: string, headers = {}, body?: string) => {
    const sent = request(`${url}/api/${path}`, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
    });
    const [response] = await once(sent.end(body), 'response');
    expect(JSON.parse(await text(response))).toBeDefined();
    return response.statusCode;
  };

  expect(await status('desk/search', {}, '{"limit":1}')).toBe(200);
  expect(await status('services', { host: 'other.example' })).toBe(403);
  expect(await status('desk/search', { origin: 'https://other.example' }, '{}')).toBe(403);
  expect(await status('desk/search', { 'content-type': 'text/plain' }, '{}')).toBe(415);
  expect(await status('desk/search', {}, ' '.repeat(40_000))).toBe(413);
  expect(await status('desk/metrics')).toBe(404);
  expect(await status('desk/status', { authorization: '' })).toBe(401);
  expect((await fetch(url)).headers.get('content-security-policy')).toContain("default-src 'self'");
});

test('the console asks for a token, retries a job, and says which part is down', async () => {
  const instance = await desk.start();
  const url = await instance.app.getUrl();
  const [served, { page, problems, close }] = await Promise.all([serveConsole(url), openBrowser()]);
  onTestFinished(close);
  await desk.enqueue({ group: 'a', n: 1, error: 'boom' });

  await page.goto(`${served.url}#failures`);
  await page.getByLabel('Paste an access token').fill(token);
  await page.keyboard.press('Enter');
  world.broken = false;
  await page
    .getByRole('button', { name: /^Retry/ })
    .first()
    .click();
  await page.getByRole('dialog').getByRole('button', { name: 'Retry' }).click();
  await expect.poll(() => world.handled).toEqual(['a1']);

  await instance.stop();
  await page.getByText(`The ${desk.name} service is down.`).waitFor();
  expect((await served.stop()).exitCode).toBe(0);
  await page.getByText('The console command is down.').waitFor();
  expect(problems).toEqual([]);
});

test("migration run makes the library's tables, for the service that it names", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const run = (name: string, DATABASE_URL = database.url) =>
    waybill(`migration run ${name}`, { DATABASE_URL });

  expect(await run('billing', '')).toMatchObject(failure(1, 'Set DATABASE_URL'));
  expect((await run('billing')).stdout).toMatch(/^Ran CreateJobTables/);
  expect((await run('billing')).stdout).toContain('Nothing to run');
  expect(await run('other')).toMatchObject(failure(1, 'billing'));
});

test('a backfill stops and goes on, and ends once its consumer has caught up or is stuck', async () => {
  const backfill = `backfill ${desk.name} ${desk.topic.name} --url ${desk.url}`;
  await desk.store(300);
  const slow = waybill(`${backfill} --rate 4`);
  await expect.poll(() => world.handled.length).toBeGreaterThan(0);
  const stopped = await waybill(`${backfill} --stop`);
  expect(stopped.stdout).toMatch(/is stopped after \d+ rows?\./);
  expect(await slow).toMatchObject(failure(1, 'goes on from there'));

  const operator = desk.first.app.get(Operator);
  await operator.pause(`message:${desk.topic.name}`, 'ada');
  const rest = waybill(`${backfill} --rate 100000 --json`);
  let shown = '';
  rest.stderr.on('data', (chunk) => (shown += chunk));
  await expect.poll(() => shown).toMatch(/to handle.*is paused/);
  await operator.resume(`message:${desk.topic.name}`, 'ada');
  expect(JSON.parse((await rest).stdout)).toMatchObject({
    done: 300,
    consumers: [{ service: desk.name, caughtUp: true }],
  });
  expect([world.handled.length, new Set(world.handled).size]).toEqual([300, 300]);

  await desk.enqueue({ group: 'row 1', n: 0, error: 'boom' });
  await desk.send('row 1', { key: 'row 1', n: 2 });
  const [stuck, unknown] = await Promise.all([
    waybill(`${backfill} --watch`),
    waybill(`backfill ${desk.name} nothing --url ${desk.url}`),
  ]);
  expect(stuck).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/1 message blocked.*boom/),
  });
  expect(unknown).toMatchObject(failure(1, `It publishes: ${desk.topic.name}`));
});
