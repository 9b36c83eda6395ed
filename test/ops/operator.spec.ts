import { Operator } from '@app/platform/ops';
import type { TestApp } from '@app/platform/testing';
import { Logger } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { createDesk, Holds, Parcels, Work, world } from './fixtures.js';

let app: TestApp;
let operator: Operator;

const sql = (text: string) => app.get(DataSource).query(text);
const failingId = async () =>
  (await sql('SELECT id FROM waybill.job WHERE error IS NOT NULL'))[0].id;

beforeAll(async () => {
  app = await createDesk();
  operator = app.get(Operator);
});
afterAll(() => app.close());
beforeEach(async () => {
  Object.assign(world, { broken: true, maxWeight: 10, handled: [] });
  await sql('TRUNCATE waybill.job, waybill.dead_job');
});

test('a retry runs the blocked job and then those behind it, and is logged with the caller', async () => {
  await app.enqueue(Work, { group: 'a', n: 1, error: 'boom' });
  await app.enqueue(Work, { group: 'a', n: 2 });
  await expect(app.drain()).rejects.toThrow('boom');
  const id = await failingId();

  const warn = vi.spyOn(Logger.prototype, 'warn');
  expect(await operator.retry({ id }, 'ada')).toEqual({ changed: 1, refused: 0 });
  expect(warn).toHaveBeenCalledWith(
    'Operator action: retry',
    expect.objectContaining({ caller: 'ada', selection: { id }, changed: 1 }),
  );
  expect(await sql(`SELECT attempts FROM waybill.job WHERE id = '${id}'`)).toEqual([
    { attempts: 0 },
  ]);

  world.broken = false;
  await app.drain({ skipWaits: true });
  expect(world.handled).toEqual(['a1', 'a2']);
});

test('a skipped job lets its group go on, and its replay joins the tail under the same id', async () => {
  await app.enqueue(Work, { group: 'a', n: 1, error: 'boom' });
  await app.enqueue(Work, { group: 'a', n: 2 });
  await expect(app.drain()).rejects.toThrow('boom');
  const id = await failingId();

  await operator.skip({ id }, 'ada');
  expect(await operator.replay({ id }, 'ada')).toEqual({ changed: 1, refused: 0 });
  expect(await operator.replay({ id }, 'ada')).toEqual({ changed: 0, refused: 0 });
  expect((await sql('SELECT id FROM waybill.job ORDER BY seq')).at(-1)).toEqual({ id });

  world.broken = false;
  await app.drain();
  expect(world.handled).toEqual(['a2', 'a1']);
});

test('an error selects its own jobs and no others, and a job that has not failed is left alone', async () => {
  const errors = { a: 'boom', b: 'boom', c: 'boom%', d: 'flaky' };
  for (const [group, error] of Object.entries(errors))
    await app.enqueue(Work, { group, n: 1, error });
  await app.enqueue(Work, { group: 'c', n: 2 });
  await expect(app.drain()).rejects.toThrow('boom');
  const [waiting] = await sql('SELECT id FROM waybill.job WHERE error IS NULL');

  const skipped = async (selection) => (await operator.skip(selection, 'ada')).changed;
  expect(await skipped({ id: waiting.id })).toBe(0);
  expect(await skipped({ error: 'boom', type: 'other' })).toBe(0);
  expect(await skipped({ error: 'flaky', state: 'blocked' })).toBe(0);
  expect(await skipped({ error: 'boom' })).toBe(2);
  expect(await sql('SELECT group_key FROM waybill.dead_job ORDER BY 1')).toEqual([
    { group_key: 'a' },
    { group_key: 'b' },
  ]);
});

test('a list of ids leaves out a job that has failed in another way, and a deadline is kept', async () => {
  const errors = { a: 'no order 1', b: 'no order 2', c: 'out of stock', unlisted: 'no order 1' };
  for (const [group, error] of Object.entries(errors))
    await app.enqueue(Work, { group, n: 1, error });
  await expect(app.drain()).rejects.toThrow();
  const listed = await sql("SELECT id FROM waybill.job WHERE group_key <> 'unlisted'");
  const selection = { ids: listed.map(({ id }) => id), like: 'no order 1' };
  const late = { deadline: Date.now() - 1 };
  const undone = { changed: 0, refused: 0, timedOut: true };

  expect(await operator.retry(selection, 'ada', late)).toEqual(undone);
  expect(await operator.skip(selection, 'ada', late)).toEqual(undone);
  expect(await operator.skip({ ids: [] }, 'ada')).toEqual({ changed: 0, refused: 0 });
  expect(await operator.skip(selection, 'ada')).toEqual({ changed: 2, refused: 0 });
  expect(await operator.replay(selection, 'ada', late)).toEqual(undone);
  const dead = await sql('SELECT group_key FROM waybill.dead_job ORDER BY 1');
  expect(dead).toEqual([{ group_key: 'a' }, { group_key: 'b' }]);
});

test('a message refused on arrival stays dead until its schema takes it', async () => {
  await app.deliverRaw('parcels', 'k', '{"weight":50}');
  await app.deliverRaw('parcels', 'k', '{"weight":500}');
  const [{ error }] = await sql('SELECT error FROM waybill.dead_job');

  expect(await operator.replay({ error }, 'ada')).toEqual({
    changed: 0,
    refused: 2,
    reason: error,
  });
  world.maxWeight = 100;
  expect(await operator.replay({ error }, 'ada')).toMatchObject({ changed: 1, refused: 1 });
  await expect(app.drain()).rejects.toThrow('too heavy');
  expect(world.handled).toEqual([{ weight: 50 }]);
});

test('a stock handler gets a replayed message as it first did, even one that is not text', async () => {
  await app.deliverRaw('notes', 'k', '{"text":"hello"}');
  await expect(app.drain()).rejects.toThrow('not now');
  await operator.skip({ error: 'not now' }, 'ada');
  await operator.replay({ error: 'not now' }, 'ada');
  world.broken = false;
  await app.drain();
  expect(world.handled).toEqual([{ text: 'hello' }]);

  const framed = Buffer.from([0, 0xff, 0]);
  world.broken = true;
  await app.deliverRaw('notes', 'k', framed);
  await expect(app.drain()).rejects.toThrow('not now');
  await operator.skip({ error: 'not now' }, 'ada');
  expect(await operator.replay({ error: 'not now' }, 'ada')).toEqual({ changed: 1, refused: 0 });
  world.broken = false;
  await app.drain();
  expect(world.handled).toEqual([{ text: 'hello' }, framed]);
});

test('a replay of more than one page keeps the order of death', async () => {
  await sql(`
    INSERT INTO waybill.dead_job (id, attempts, origin, queue, group_key, type, payload, error)
    SELECT gen_random_uuid(), 1, 0, 'default', 'a', 'work',
      convert_to(n || repeat(' ', CASE WHEN n <= 10 THEN 1000000 ELSE 0 END), 'UTF8'), 'boom'
    FROM generate_series(1, 4500) AS n`);
  expect(await operator.replay({ error: 'boom' }, 'ada')).toEqual({ changed: 4500, refused: 0 });
  const rows = await sql('SELECT trim(payload)::int AS n FROM waybill.job ORDER BY seq');
  expect(rows.map(({ n }) => n)).toEqual(Array.from({ length: 4500 }, (_, index) => index + 1));
});

test('a discard deletes the selected dead letters, over several pages, and no living job', async () => {
  await app.enqueue(Work, { group: 'a', n: 1, error: 'boom' });
  await expect(app.drain()).rejects.toThrow('boom');
  await sql(`
    INSERT INTO waybill.dead_job (id, origin, queue, group_key, type, error)
    SELECT gen_random_uuid(), 0, 'default', n, 'work', CASE WHEN n <= 2 THEN 'other' ELSE 'boom' END
    FROM generate_series(1, 4502) AS n`);
  const [{ id }] = await sql("SELECT id FROM waybill.dead_job WHERE group_key = '1'");
  const discarded = async (selection) => (await operator.discard(selection, 'ada')).changed;

  await expect(discarded({ error: undefined })).rejects.toThrow('Select jobs by');
  expect(await discarded({ id: await failingId() })).toBe(0);
  expect(await discarded({ id })).toBe(1);
  expect(await discarded({ error: 'boom' })).toBe(4500);
  expect(await sql('SELECT group_key FROM waybill.dead_job')).toEqual([{ group_key: '2' }]);
  expect(await sql('SELECT group_key FROM waybill.job')).toEqual([{ group_key: 'a' }]);
});

test("a topic's name pauses its handler, and drain() says once what waits for that", async () => {
  expect(await operator.pause('parcels', 'ada')).toMatchObject({ type: 'message:parcels' });
  await app.deliver(Parcels, { weight: 1 });
  await app.enqueue(Work, { group: 'a', n: 1 });
  await expect(app.drain()).rejects.toThrow('message:parcels is paused, so "parcel" waits');
  await app.drain();
  expect(world.handled).toEqual(['a1']);

  await operator.resume('parcels', 'ada');
  await app.drain();
  expect(world.handled).toEqual(['a1', { weight: 1 }]);
});

test("a process's step is paused also where its topic's messages go straight to it", async () => {
  await operator.pause('process:hold:message:holds', 'ada');
  await app.deliver(Holds, { id: 'h' });
  await expect(app.drain()).rejects.toThrow('message:holds is paused');
  expect(await operator.resume('holds', 'ada')).toMatchObject({ changed: true });
  await app.drain();
  expect(world.handled).toEqual(['hold']);
});
