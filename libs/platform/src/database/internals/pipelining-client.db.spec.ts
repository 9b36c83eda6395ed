import pg from 'pg';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PipeliningClient } from './pipelining-client.js';

const BEGIN = { text: 'START TRANSACTION' };
const NOTE = { name: 'note', text: 'INSERT INTO note VALUES ($1) RETURNING n' };

async function connect() {
  const client = new PipeliningClient({ connectionString: process.env.POSTGRES_URL });
  client.on('error', () => {});
  onTestFinished(() => client.end());
  await client.connect();
  await client.query('CREATE TEMP TABLE note (n int CHECK (n > 0))');
  const notes = async () => (await client.query('SELECT n FROM note')).rows.map(({ n }) => n);
  return { client, notes };
}

test('deferred statements share one reply with the next query, whose result is its own', async () => {
  const { client, notes } = await connect();
  const replies = vi.fn();
  client.connection.on('readyForQuery', replies);

  client.defer(BEGIN);
  client.defer(NOTE, ['1']);
  const result = await client.query('SELECT $1::text AS own FROM note', ['yes']);
  client.defer(NOTE, ['2']);
  client.deferPastCommit(NOTE, ['3']);
  await client.query('COMMIT');

  expect(result).toMatchObject({ command: 'SELECT', rowCount: 1, rows: [{ own: 'yes' }] });
  expect(replies).toHaveBeenCalledTimes(2);
  expect(await notes()).toEqual([1, 2, 3]);
});

test.for([
  ['several statements', () => 'SELECT 1; SELECT 2'],
  ['a named statement', () => ({ name: 'own', text: 'SELECT $1::int', values: [1] })],
  ['a query object, as a cursor is', () => new pg.Query('SELECT 1')],
] as const)('they also run ahead of %s', async ([, query]) => {
  const { client, notes } = await connect();
  for (const _ of ['new to the connection', 'known to it']) {
    client.defer(BEGIN);
    client.defer(NOTE, ['1']);
    await client.query(query());
    expect(await notes()).toEqual([1]);
    await client.query('ROLLBACK');
    expect(await notes()).toEqual([]);
  }
});

test('one that fails keeps the COMMIT from running, and can be sent again', async () => {
  const { client, notes } = await connect();
  client.defer(BEGIN);
  client.defer(NOTE, ['0']);
  await expect(client.query('COMMIT')).rejects.toThrow('check constraint');
  await client.query('ROLLBACK');

  for (const n of ['1', '2']) {
    client.defer(BEGIN);
    client.defer(NOTE, [n]);
    await client.query('COMMIT');
    await client.query('DEALLOCATE ALL');
  }
  expect(await notes()).toEqual([1, 2]);
});

test('one that fails past the COMMIT does not make it look failed', async () => {
  const { client, notes } = await connect();
  client.defer(BEGIN);
  client.defer(NOTE, ['1']);
  client.deferPastCommit(NOTE, ['0']);
  await client.query('COMMIT');
  expect(await notes()).toEqual([1]);
});

test.for([[[1]], [[]]])(
  'no query runs behind a BEGIN that failed (values: %j)',
  async ([values]) => {
    const { client } = await connect();
    client.defer({ text: 'START TRANSACTION ISOLATION LEVEL NONE' });
    const results = await Promise.allSettled([
      client.query(`INSERT INTO note VALUES (${values.length > 0 ? '$1' : 1})`, values),
      client.query('INSERT INTO note VALUES (2)'),
    ]);
    expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  },
);
