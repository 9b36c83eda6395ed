import { withContext } from '@app/platform/app';
import { execaNode } from 'execa';
import { randomUUID } from 'node:crypto';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { sendRaw } from '../../libs/platform/src/kafka/client/send-raw.js';
import { world } from './fixtures.js';
import { buildGateway, JWT, startDesk, tokenFor, type Desk } from './workspace.js';

let desk: Desk;
let gateway: { url: string };
let token: string;

const waybill = (line: string, env = {}) =>
  execaNode('libs/cli/bin/waybill.js', line.split(' '), {
    env: { GATEWAY_URL: gateway.url, API_TOKEN: token, NO_COLOR: '1', ...env },
    nodeOptions: [],
    reject: false,
  });

async function json(line: string) {
  const { exitCode, stdout, stderr } = await waybill(`${line} --json`);
  expect(exitCode, stderr).toBe(0);
  return JSON.parse(stdout);
}

const failure = (exitCode: number, text: string) => ({
  exitCode,
  stderr: expect.stringContaining(text),
});

beforeAll(async () => {
  const [started, startGateway] = await Promise.all([startDesk(JWT), buildGateway()]);
  const stopped = await started.start();
  const stoppedUrl = await stopped.app.getUrl();
  desk = started;
  gateway = await startGateway({ desk: desk.url, stopped: stoppedUrl }, JWT);
  await stopped.stop();
  token = await tokenFor('ops');
});
beforeEach(() => desk.reset());

test('jobs are listed, skipped, replayed and discarded, and all with one error only when confirmed', async () => {
  const error = 'boom \u001B[2J';
  await desk.enqueue(
    { group: 'a', n: 1, error },
    { group: 'b', n: 1, error },
    { group: 'a', n: 2 },
  );
  const blocked = await json('jobs list --service desk --state blocked');
  expect(blocked).toMatchObject(
    ['a', 'b'].map((group) => ({
      id: expect.any(String),
      type: 'work',
      group,
      attempts: 1,
      error,
    })),
  );
  const { id } = blocked[0];
  const [shown, unconfirmed] = await Promise.all([
    waybill(`jobs show ${id}`),
    waybill(`jobs skip ${id} --same-error`),
  ]);
  expect(shown.stdout).toMatch(/^error +boom \\x1b\[2J$.*"group":"a"/ms);
  expect(unconfirmed).toMatchObject(failure(1, 'Add --yes'));
  expect(world.handled).toEqual([]);

  const skipped = await waybill(`jobs skip ${id} --same-error --yes --json`);
  expect(JSON.parse(skipped.stdout)).toEqual({ changed: 2, refused: 0 });
  expect(skipped.stderr).toContain('boom');
  await expect.poll(() => world.handled).toEqual(['a2']);
  expect(await waybill(`jobs retry ${id}`)).toMatchObject(failure(2, 'is dead'));
  world.broken = false;
  expect((await waybill(`jobs replay ${id}`)).stdout).toBe('Replayed 1 job of desk.');
  await expect.poll(() => world.handled).toEqual(['a2', 'a1']);
  const discarded = await waybill(`jobs discard ${blocked[1].id}`);
  expect(discarded.stdout).toBe('Discarded 1 job of desk.');
  expect(await desk.sql('SELECT FROM waybill.dead_job')).toEqual([]);
});

test('each kind of failure has its message and its exit code', async () => {
  await desk.enqueue({ group: 'a', n: 1, error: 'boom' });
  const results = await Promise.all([
    waybill('jobs list'),
    waybill('jobs list', { API_TOKEN: '' }),
    waybill(`jobs show ${randomUUID()} --service desk`),
    waybill('reconsume desk other --from 1h'),
    waybill('reconsume desk other --from 2026-03-01T08:00:00'),
  ]);
  expect(results).toMatchObject([
    {
      ...failure(3, 'The stopped service is unavailable'),
      stdout: expect.stringMatching(/^SERVICE .*\ndesk +\S+ +blocked +work +a +1 +boom$/),
    },
    failure(1, 'API_TOKEN'),
    failure(2, 'There is no job'),
    failure(1, `Its topics: ${desk.topic.name}`),
    failure(1, 'a time with its zone'),
  ]);
});

test('reconsume handles messages again, and tune works from the time they took to store', async () => {
  await desk.send('k', { key: 'k', n: 1 }, { key: 'k', n: 2 });
  const headers = { authorization: `Bearer ${token}` };
  await expect
    .poll(async () => (await fetch(`${desk.url}/ops/overview`, { headers })).json())
    .toMatchObject({ consumes: [{ lag: 0 }] });
  await expect.poll(() => world.handled).toEqual(['k1', 'k2']);

  const result = await json(`reconsume desk ${desk.topic.name} --from 1h`);
  expect(result).toEqual({ total: 2, read: 2, jobs: 2, done: true });
  await expect.poll(() => world.handled).toEqual(['k1', 'k2', 'k1', 'k2']);

  const [[measured], supposed] = await Promise.all([
    json('tune desk'),
    waybill('tune desk --p95 10ms --consumers 5'),
  ]);
  expect(measured).toMatchObject({ records: 4, partitions: 3, consumers: 1, lightLoad: true });
  expect(measured.consumerRecords).toBe(Math.floor(48_000 / measured.p95Ms));
  expect(supposed.stdout).toMatch(/10ms +5 +14400 +4800\n.*would take too long.*at most 1200/s);

  const missing = await json(`reconsume desk ${desk.topic.name} --from 1h --missing-only`);
  expect(missing).toEqual({ total: 2, read: 2, jobs: 0, done: true });
});

test('reconsume takes only the keys and headers given, and says when nothing matches', async () => {
  const from = new Date(Date.now() + 1);
  await expect.poll(Date.now).toBeGreaterThan(+from);
  const messages = ['YQ==', 'other'].map((tenant, n) => ({
    key: 'f',
    value: JSON.stringify({ key: 'f', n }),
    headers: { tenant },
  }));
  await sendRaw(process.env, desk.topic.name, messages);
  const command = `reconsume desk ${desk.topic.name} --from ${from.toISOString()}`;
  const headers = { authorization: `Bearer ${token}` };
  await expect.poll(() => world.handled).toEqual(['f0', 'f1']);
  await expect
    .poll(async () => (await fetch(`${desk.url}/ops/overview`, { headers })).json())
    .toMatchObject({ consumes: [{ lag: 0 }] });

  const results = await Promise.all([
    waybill(`${command} --key f --key g --header tenant=YQ==`),
    waybill(`${command} --key g`),
    waybill(`${command} --header tenant`),
  ]);
  expect(results).toMatchObject([
    { exitCode: 0, stdout: 'Read 2 messages, of which 1 matched, and made 1 job.' },
    failure(2, 'The filter matches 0 of the 2 messages'),
    failure(1, 'Give a name and a value'),
  ]);
  await expect.poll(() => world.handled).toEqual(['f0', 'f1', 'f0']);
});

test('profile saves a profile, and names the function that keeps the instance busy', async () => {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-profile-'));
  // Not a loop: V8 would optimize one before the recording starts, and charge it to the caller.
  const rows = Array.from({ length: 50_000 }, (_, id) => ({ id }));
  const busy = setInterval(function burnCpu() {
    JSON.stringify(rows);
  }, 20);
  onTestFinished(() => {
    clearInterval(busy);
    return rm(directory, { recursive: true });
  });
  const { file, hottest } = await json(`profile desk --seconds 1 --out ${directory}/a.cpuprofile`);
  expect(hottest.map(({ name }) => name)).toContain('burnCpu');
  expect(JSON.parse(await readFile(file, 'utf8')).samples.length).toBeGreaterThan(0);
});

test('erase shows what it would delete and cannot reach, asks, and names a service that it missed', async () => {
  await desk.enqueue(
    { group: 'ada-7', n: 1, error: 'boom' },
    { group: 'ada-7', n: 2 },
    { group: 'bob', n: 1, error: 'boom' },
  );
  await desk.send('ada-7', 'not JSON');
  await desk.send('bob', '{"friend":"ada-7"', 'not about her');
  const dead = () => desk.sql('SELECT id, payload FROM waybill.dead_job ORDER BY seq');
  await expect.poll(dead).toHaveLength(3);
  const { id } = (await dead()).find(({ payload }) => payload.includes('friend'));

  const asked = await waybill('erase --group ada-7');
  expect(asked).toMatchObject(failure(1, 'Delete 4 rows for good?'));
  expect(asked.stdout).toMatch(/^desk +2 +0 +1 +0 +0 +1$/m);
  expect(asked.stdout).toMatch(/^stopped +\?/m);
  expect(asked.stdout).toMatch(
    new RegExp(`Kept: 1 refused message [^]*${id}[^]*Messages in Kafka`),
  );
  expect(await dead()).toHaveLength(3);

  const erased = await waybill(`erase --group ada-7 --also ${id} --yes --json`);
  expect(erased).toMatchObject(failure(3, 'stopped: '));
  expect(JSON.parse(erased.stdout)).toMatchObject({
    services: [{ service: 'desk', jobs: 2, deadLetters: 2, candidates: { total: 0 } }],
    missed: [{ service: 'stopped' }],
  });
  expect(await dead()).toMatchObject([{ payload: Buffer.from('not about her') }]);
  expect(await desk.sql('SELECT group_key FROM waybill.job')).toEqual([{ group_key: 'bob' }]);
});

test("the outbox's type is paused, shown as such, and resumed", async () => {
  const { name } = desk.topic;
  expect(await waybill(`pause desk ${name}`)).toMatchObject(failure(1, `or "publish:${name}"`));
  expect((await waybill(`pause desk publish:${name}`)).stdout).toContain('Paused publish:');
  await desk.first.dataSource.transaction((tx) =>
    desk.first.outbox.publish(tx, desk.topic, { key: 'p', n: 1 }),
  );

  const status = await waybill('status');
  expect(status).toMatchObject(failure(3, 'The stopped service is unavailable'));
  expect(status.stdout).toMatch(/^desk: degraded, 1 instance$[^]*paused since \S+, by ada$/m);
  expect((await waybill('jobs list --service desk')).stdout).toMatch(/publish:.* a pause, since 2/);
  expect(world.handled).toEqual([]);

  expect(await json(`resume desk publish:${name}`)).toMatchObject({ changed: true });
  await expect.poll(() => world.handled).toEqual(['p1']);
});

test("history prints a key's entries with their causes, and names the service that it lacks", async () => {
  const { dataSource, outbox } = desk.first;
  const id = await withContext({ 'x-correlation-id': 'call-7' }, () =>
    dataSource.transaction((tx) => outbox.publish(tx, desk.topic, { key: 'told', n: 1 })),
  );
  // Its `ce_id` is no entry's.
  const headers = { ce_id: randomUUID() };
  const ended = () => desk.sql("SELECT FROM waybill.history WHERE group_key = 'told'");
  await expect.poll(ended).toHaveLength(2);
  await sendRaw(process.env, desk.topic.name, [{ key: 'told', value: '\u001B[2J', headers }]);
  await expect.poll(ended).toHaveLength(3);

  const common = { service: desk.name, group: 'told', at: expect.any(String) };
  const entries = [
    {
      ...common,
      id,
      type: `publish:${desk.topic.name}`,
      outcome: 'done',
      attempts: 1,
      cause: null,
    },
    { ...common, type: `message:${desk.topic.name}`, outcome: 'done', attempts: 1, cause: id },
    { ...common, outcome: 'refused', cause: null },
  ];
  expect(await json(`history told --url ${desk.url}`)).toMatchObject(entries);
  expect(await json(`history --correlation call-7 --url ${desk.url}`)).toMatchObject(
    entries.slice(0, 2),
  );
  const partial = await waybill('history told --limit 1');
  expect(partial).toMatchObject(failure(3, 'lacks the part of:\nstopped'));
  expect(partial.stdout).toMatch(/^AT .*\n.* refused .*\n\nThese are the newest 1\./);
  expect(partial.stdout).not.toContain('\u001B');
});
