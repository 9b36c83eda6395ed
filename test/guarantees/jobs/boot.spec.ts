// Instances can start together, and a misuse stops the boot with an error that names its place.
import { Controller } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import { OnJob } from '@app/platform/jobs';
import { expect, test } from 'vitest';
import { withMigrationLock } from '../../../libs/platform/src/database/migrate.js';
import { LIBRARY_MIGRATIONS } from '../../../libs/platform/src/database/migrations/index.js';
import { on, range, stepJob, emptyDatabase } from './support.js';

const Step = stepJob();

test('five instances start on an empty database, and each migration runs once', async () => {
  class CountRuns1800000000000 {
    async up(runner) {
      await runner.query(`INSERT INTO applied (key, n) VALUES ('migration', 1)`);
    }
  }
  class IndexWithoutLocking1800000000001 {
    transaction = false;
    async up(runner) {
      await runner.query('CREATE INDEX CONCURRENTLY applied_key ON applied (key)');
    }
  }
  const migrations = [CountRuns1800000000000, IndexWithoutLocking1800000000001];
  const db = await emptyDatabase();

  const starts = await Promise.allSettled(range(5).map(() => db.start({ migrations })));

  expect(starts).toMatchObject(Array(5).fill({ status: 'fulfilled' }));
  expect(await db.applied('migration')).toEqual([1]);
  expect(await db.count('waybill.migration')).toBe(LIBRARY_MIGRATIONS.length);
});

test('a database belongs to one service, also when two boot at once', async () => {
  const noting = (name: string) => {
    class Note1800000000000 {
      name = `${name}1800000000000`;
      async up(runner) {
        await runner.query('INSERT INTO applied (key, n) VALUES ($1, 1)', [name]);
      }
    }
    return { name, migrations: [Note1800000000000] };
  };
  const db = await emptyDatabase();

  const starts = await Promise.allSettled(['stock', 'mail'].map((it) => db.start(noting(it))));

  const [first, second] = starts[0].status === 'fulfilled' ? ['stock', 'mail'] : ['mail', 'stock'];
  const refusal = `belongs to the service "${first}", so "${second}" cannot use it`;
  const { message } = starts.find((it) => it.status === 'rejected').reason;
  expect(message).toContain(refusal);
  expect(await db.sql('SELECT key FROM applied')).toEqual([{ key: first }]);
  const revert = withMigrationLock(db.url, [], async () => {}, { name: second });
  await expect(revert).rejects.toThrow(refusal);

  // What the error says to do after a rename.
  expect(message).toContain(`id: '${first}'`);
  await db.start({ ...noting(second), id: first });
});

test('a migration that fails stops the boot, and leaves nothing half done', async () => {
  class Broken1800000000000 {
    async up(runner) {
      await runner.query(`INSERT INTO applied (key, n) VALUES ('migration', 1)`);
      await runner.query('ALTER TABLE missing ADD n int');
    }
  }
  const db = await emptyDatabase();

  await expect(db.start({ migrations: [Broken1800000000000] })).rejects.toThrow('"missing"');
  expect(await db.applied('migration')).toEqual([]);
});

test('a handler that would never be called stops the boot', async () => {
  @Controller()
  class Replies {
    @MessagePattern('question')
    answer() {}
  }
  const db = await emptyDatabase();

  await expect(db.start({ controllers: [on(Step), on(Step)] })).rejects.toThrow(
    '"job:step" has two handlers, Steps.handle and Steps.handle',
  );
  await expect(db.start({ providers: [on(Step)] })).rejects.toThrow(
    'Steps.handle is a handler, but its class is among the providers of AppModule',
  );
  await expect(db.start({ controllers: [Replies] })).rejects.toThrow('a job sends no reply');
});

test('a wrong decorator or policy throws as its class is loaded', () => {
  expect(() => on(stepJob({ batch: 5 }))).toThrow(/Steps.handle takes one payload.*@OnJobBatch/);
  expect(() => on(stepJob({ attempts: 0 }))).toThrow(/policy of Steps.handle .*attempts/s);
  expect(() => {
    class Greedy {
      @OnJob(Step)
      @OnJob(stepJob({}, 'other'))
      handle() {}
    }
    return Greedy;
  }).toThrow('Greedy.handle can handle only one job type or topic');
});
