// What the app does by itself goes on as it would without the library.
import { Controller, Post } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { expect, test } from 'vitest';
import { rootModule, start } from './support.js';

test('a transaction is undone though a subscriber queries before its rollback', async () => {
  const source = (await start(await rootModule())).app.get(DataSource);
  await source.query('CREATE TABLE t (n int)');
  source.subscribers.unshift({
    beforeTransactionRollback: ({ queryRunner }) => queryRunner.query('SELECT 1'),
  });

  const failing = source.transaction(async (tx) => {
    await tx.query('INSERT INTO t VALUES (1)');
    throw new Error('No');
  });
  await expect(failing).rejects.toThrow('No');
  await source.transaction((tx) => tx.query('INSERT INTO t VALUES (2)'));

  expect(await source.query('TABLE t')).toEqual([{ n: 2 }]);
});

test("a controller on one of the library's paths takes only its own method", async () => {
  @Controller()
  class Uploads {
    @Post('metrics')
    upload() {
      return 'mine';
    }
  }
  const { text } = await start(await rootModule({ controllers: [Uploads] }));

  expect(await text('/metrics', { json: {} })).toBe('mine');
  expect(await text('/metrics')).toContain('# HELP');
});
