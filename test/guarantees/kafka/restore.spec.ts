// Once in the database, and in order: the steps of "Restore a database" in docs/operations.md.
import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { RetryLater } from '@app/platform/jobs';
import { OnMessage, Outbox } from '@app/platform/kafka';
import { execa } from 'execa';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabases, databaseUrl } from '../../../libs/cli/src/stack/databases.js';
import { freePort } from '../../../libs/cli/src/stack/ports.js';
import { PostgresServer } from '../../../libs/cli/src/stack/postgres-server.js';
import { program } from '../../support/programs.js';
import {
  countRows,
  firstOccurrences,
  health,
  outsider,
  range,
  reconsume,
  recorder,
  startReady,
  step,
  stepTopic,
  testService,
} from './support.js';

const kafka = outsider();
const KEYS = ['with-id', 'without-id'];

/** pg_dump refuses a server that is newer than itself, so this one comes from the same folder. */
async function startPostgres() {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-restore-'));
  const binaries = dirname(await program('pg_dump'));
  const postgres = new PostgresServer({ directory, port: await freePort(), binaries });
  onTestFinished(() => postgres.kill().then(() => rm(directory, { recursive: true })));
  await postgres.start();
  await createDatabases(postgres.address, ['original', 'restored']);
  const [original, restored] = ['original', 'restored'].map((it) =>
    databaseUrl(postgres.address, it),
  );
  return { original, restored, dump: join(directory, 'dump') };
}

test('after a restore from a dump, every message is applied once and in order', async () => {
  const { original, restored, dump } = await startPostgres();
  const [topic, onward] = [stepTopic(), stepTopic()];
  let highestAllowed = 1;

  @Controller()
  class Ledger {
    constructor(private readonly outbox: Outbox) {}

    @OnMessage(topic)
    async apply(@Payload() { key, n }, @Ctx() job) {
      if (n > highestAllowed) throw new RetryLater('100ms');
      await job.transaction(async (tx) => {
        await tx.query('INSERT INTO applied (key, n) VALUES ($1, $2)', [key, n]);
        await this.outbox.publish(tx, onward, { key, n });
      });
    }
  }
  const service = await testService({ controllers: [Ledger], publishes: [onward] });
  const send = (...steps: number[]) =>
    kafka.send(
      topic.name,
      steps.flatMap((n) => [
        step('with-id', n, { headers: { ce_id: `${n}` } }),
        step('without-id', n),
      ]),
    );
  const applied = async ({ dataSource }) => {
    const rows = await dataSource.query('SELECT key, n FROM applied ORDER BY position');
    return KEYS.map((key) => rows.filter((row) => row.key === key).map(({ n }) => n));
  };
  const appliedUpTo = (instance, last: number) =>
    expect.poll(() => applied(instance)).toEqual(KEYS.map(() => range(last + 1)));

  // The dump is taken under a running instance. It holds 0 and 1 as applied, and 2 and 3 as jobs.
  const from = Date.now();
  const before = await startReady(service, { DATABASE_URL: original });
  await before.dataSource.query('CREATE TABLE applied (position serial, key text, n integer)');
  await send(0, 1, 2, 3);
  await appliedUpTo(before, 1);
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(8);
  await execa(await program('pg_dump'), ['--format=custom', '--file', dump, original]);

  // The restore loses 4 and 5, which Kafka takes for read. 6 and a repeat of 4 come during it.
  highestAllowed = Infinity;
  await send(4, 5);
  await appliedUpTo(before, 5);
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(12);
  await expect.poll(() => countRows(before, 'job')).toBe(0);
  await before.stop();
  await send(6);
  await kafka.send(topic.name, [step('with-id', 4, { headers: { ce_id: '4' } })]);
  await execa(await program('pg_restore'), [
    '--no-owner',
    '--exit-on-error',
    '--dbname',
    restored,
    dump,
  ]);

  const paused = await service.start({ DATABASE_URL: restored, INBOX_PAUSED: 'true' });
  expect((await health(paused)).checks[`consumer ${topic.name}`]).toBe('paused by INBOX_PAUSED');
  await appliedUpTo(paused, 3);
  const request = { topic: topic.name, from, missingOnly: true };
  expect(await reconsume(paused, request)).toEqual({ total: 12, read: 12, jobs: 4, done: true });
  expect(await reconsume(paused, request)).toMatchObject({ jobs: 0, done: true });
  await paused.stop();

  const after = await service.start({ DATABASE_URL: restored });
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(15);
  await expect.poll(() => countRows(after, 'job')).toBe(0);
  expect(await applied(after)).toEqual([range(7), range(7)]);

  // Where the promise ends: what a handler published before the restore, it publishes under a new id.
  const messages = await kafka.read(onward.name);
  await expect.poll(() => firstOccurrences(messages, 'with-id')).toEqual(range(7));
  const idsOf = (n: number) =>
    new Set(
      messages
        .filter(({ value }) => String(value) === step('with-id', n).value)
        .map(({ headers }) => String(headers.ce_id)),
    ).size;
  expect(range(7).map(idsOf)).toEqual([1, 1, 2, 2, 2, 2, 1]);
});

test('missing-only refuses a range with messages that the inbox may have forgotten', async () => {
  const topic = stepTopic(1);
  const service = await testService({ controllers: [recorder(topic).controller] });
  const instance = await startReady(service, { INBOX_RETENTION: '1h' });
  const minutesAgo = (minutes: number) => Date.now() - minutes * 60_000;
  await kafka.send(topic.name, [step('a', 0, { timestamp: `${minutesAgo(90)}` })]);
  await kafka.send(topic.name, [step('a', 1)]);
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(2);

  const since = (minutes: number) =>
    reconsume(instance, { topic: topic.name, from: minutesAgo(minutes), missingOnly: true });
  expect((await since(100)).message).toContain('older than INBOX_RETENTION');
  expect(await since(80)).toMatchObject({ read: 1, jobs: 0, done: true });
});
