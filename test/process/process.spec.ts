import { Metrics } from '@app/platform/app';
import { OnMessage } from '@app/platform/kafka';
import { Operator } from '@app/platform/ops';
import { On, OnStart, Processes } from '@app/platform/process';
import { outlineService } from '@app/platform/service/outline';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { Controller } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ProcessUpkeep } from '../../libs/platform/src/process/process-upkeep.js';
import {
  asGuest,
  Audit,
  Close,
  Echoes,
  failing,
  moduleOf,
  Notes,
  Opened,
  plain,
  Shared,
  Ticket,
  TicketSteps,
} from './tickets.js';

let app: TestApp;
let processes: Processes;
beforeAll(async () => {
  app = await createTestApp(moduleOf(TicketSteps));
  processes = app.get(Processes);
});
afterAll(() => app.close());

async function send(to, id: string | undefined, ...texts: string[]) {
  for (const text of texts) await app.deliver(to, { id, text });
}
const notes = async (id: string) => (await processes.read(Ticket, id))?.state.notes;
const sql = (text: string) => app.get(DataSource).query(text);
const metric = async (name: string, outcome?: string) =>
  (await app.get(Metrics).read(name)).find(
    ({ labels }) => labels.process === 'ticket' && labels.outcome === outcome,
  )?.value ?? 0;

test('a process starts once, takes its messages and timers, ends, and is forgotten', async () => {
  const id = 'any "text" \0'.repeat(40);
  await send(Opened, id, 'remind', 'again');
  await send(Notes, id, 'a');
  await send(Notes, undefined, 'for no process');
  await app.advance('90m');
  expect(await notes(id)).toEqual(['remind', 'a', 'reminder 2']);
  expect(await (await app.fetch(`/ops/processes?${new URLSearchParams({ id })}`)).json()).toEqual([
    {
      name: 'ticket',
      status: 'running',
      state: '{"notes":["remind","a","reminder 2"]}',
      startedAt: expect.any(String),
      endedAt: null,
      timers: [{ name: 'remind', jobId: expect.any(String), dueAt: expect.any(String) }],
    },
  ]);

  await app.enqueue(Close, { id, text: '' });
  await app.drain();
  expect(await sql('SELECT FROM waybill.delayed_job')).toEqual([]);
  await send(Notes, id, 'b');
  await send(Opened, id, 'again');
  await app.enqueue(Close, { id, text: '' });
  await app.advance('23h');
  const ended = await processes.read(Ticket, id);
  expect(ended).toMatchObject({
    id,
    status: 'ended',
    state: { notes: { 3: 'late b', length: 4 } },
  });
  expect(+ended.endedAt - +ended.startedAt).toBe(90 * 60_000);
  expect(await metric('process_messages_total', 'repeated')).toBe(2);
  expect(await metric('process_messages_total', 'late')).toBe(1);

  await app.advance('1h');
  expect(await processes.read(Ticket, id)).toBeUndefined();
});

test('a timer is replaced and cancelled by its name', async () => {
  await send(Opened, 'timed', 'remind');
  await app.advance('50m');
  await send(Notes, 'timed', 'remind');
  await app.advance('50m');
  await send(Notes, 'timed', 'quiet');
  await app.advance('1d');
  expect(await notes('timed')).toEqual(['remind', 'remind', 'quiet']);
});

test('early messages run after the start, and ahead of those that came after it', async () => {
  await send(Notes, 'early', '1', '2');
  await send(Opened, 'early', 'start');
  await send(Notes, 'early', '3', '4');
  await app.drain();
  await send(Notes, 'early', '5');
  await app.advance('1h');
  expect(await notes('early')).toEqual(['start', '1', '2', '3', '4', '5']);
  expect(await metric('process_messages_total', 'early')).toBe(2);
  // Each has one entry, with its message, however often it moved.
  const entries = await sql(`SELECT message FROM waybill.history WHERE group_key = 'early'`);
  expect(entries).toEqual(Array(6).fill({ message: expect.any(String) }));
});

test('that holds also when the start is stuck for longer than they wait', async () => {
  failing.add('stuck');
  await send(Notes, 'stuck', '1');
  await send(Opened, 'stuck', 'stuck');
  await send(Notes, 'stuck', '2');
  await expect(app.advance('1h')).rejects.toThrow('No stuck');

  failing.clear();
  await app.get(Operator).retry({ error: 'No stuck' }, 'test');
  await app.advance('1s');
  expect(await notes('stuck')).toEqual(['stuck', '1', '2']);
});

test('a message whose process never starts is a dead letter, which can be replayed', async () => {
  await send(Notes, 'never', 'lost');
  await app.advance('9m');
  await expect(app.advance('1m')).rejects.toThrow(
    'No process "ticket" with this id started within 10m',
  );

  await send(Opened, 'never', 'start');
  const [{ id }] = await sql(`SELECT id FROM waybill.dead_job WHERE group_key = 'never'`);
  await app.get(Operator).replay({ id }, 'test');
  await app.drain();
  expect(await notes('never')).toEqual(['start', 'lost']);
});

test('a transaction starts a process once, and only if it commits', async () => {
  const dataSource = app.get(DataSource);
  const start = (id: string, notes: string[]) =>
    dataSource.transaction(async (tx) => {
      const isNew = await processes.start(tx, Ticket, id, { notes });
      if (id === 'undone') throw new Error('undone');
      return isNew;
    });
  await send(Notes, 'api', 'ahead of the start');
  await send(Opened, 'api', 'repeated');

  expect(await start('api', ['first'])).toBe(true);
  expect(await start('api', ['second'])).toBe(false);
  await expect(start('undone', [])).rejects.toThrow('undone');
  await expect(start('', [])).rejects.toThrow('The id of process "ticket" must be text, not empty');
  await expect(processes.start(dataSource.manager, Ticket, 'a', { notes: [] })).rejects.toThrow(
    'needs an open transaction',
  );
  expect(await processes.readMany(Ticket, ['undone', 'api'])).toMatchObject([
    undefined,
    { id: 'api', status: 'starting', state: { notes: ['first'] } },
  ]);

  await app.drain();
  expect(await notes('api')).toEqual(['first', 'started', 'ahead of the start']);
});

test('a failing step commits nothing, and holds up no other reader of its topic', async () => {
  failing.add('remind');
  for (const id of ['fails', 'works']) await send(Opened, id, 'start');
  await send(Shared, 'fails', 'remind', 'in a transaction');
  await send(Shared, 'works', 'other');
  await expect(app.drain()).rejects.toThrow('process:ticket:message:shared failed for "fails"');

  expect(await notes('fails')).toEqual(['start']);
  expect(app.published(Echoes).filter(({ id }) => id === 'fails')).toHaveLength(1);
  expect(await sql(`SELECT FROM waybill.delayed_job WHERE group_key = 'fails'`)).toEqual([]);
  expect(await notes('works')).toEqual(['start', 'other']);
  expect((await processes.read(Audit, 'fails')).state).toEqual(['remind', 'in a transaction']);
  expect(plain).toEqual(['remind', 'in a transaction', 'other']);

  failing.clear();
  await app.get(Operator).retry({ error: 'No remind' }, 'test');
  await app.advance('1s');
  expect(await notes('fails')).toEqual(['start', 'remind', 'in a transaction']);
});

test('a step that outlives the commit that it shared stores nothing when it returns', async () => {
  const ids: string[] = [];
  let held: { id: string; release: (value?: unknown) => void };
  asGuest.push((id) => new Promise((release) => (held = { id, release })));
  while (!held) {
    // More than the type has connections, so that the later ones join the commits of the earlier.
    const more = Array.from({ length: 30 }, (_, n) => `guest ${ids.length + n}`);
    for (const id of more) await app.deliver(Shared, { id, text: 'a' }, { key: id });
    expect(ids.push(...more), 'Steps that shared no commit').toBeLessThan(300);
    await app.drain();
  }
  // It has been run again by now. Without that run's row, a write of its own would show.
  await sql(`DELETE FROM waybill.process WHERE group_key = '${held.id}'`);
  await sql(`DELETE FROM waybill.delayed_job WHERE group_key LIKE 'guest %'`);

  held.release();
  await app.drain();

  const states = (await processes.readMany(Audit, ids)).map((it) => it?.state);
  expect(states).toEqual(ids.map((id) => (id === held.id ? undefined : ['a'])));
});

test("an earlier release's state is converted, and one that nothing reads holds its process", async () => {
  for (const id of ['old', 'odd']) await send(Opened, id, 'start');
  await send(Opened, 'unset', 'no state');
  await expect(app.drain()).rejects.toThrow('Its first step must assign step.state');
  await sql(`UPDATE waybill.process SET state = '{"note":"kept"}' WHERE group_key = 'old'`);
  await sql(`UPDATE waybill.process SET state = '{}' WHERE group_key = 'odd'`);

  for (const id of ['old', 'odd']) await send(Notes, id, 'new');
  await expect(app.drain()).rejects.toThrow(/"odd": Invalid state of process "ticket": notes/);
  expect(await notes('old')).toEqual(['kept', 'new']);
});

test('a step keeps a field of the state that only a newer release names', async () => {
  await send(Opened, 'newer', 'start');
  await app.drain();
  await sql(
    `UPDATE waybill.process SET state = '{"notes":[],"owner":"ann"}' WHERE group_key = 'newer'`,
  );

  await send(Notes, 'newer', 'one');
  await app.drain();

  expect(await sql(`SELECT state::json FROM waybill.process WHERE group_key = 'newer'`)).toEqual([
    { state: { notes: ['one'], owner: 'ann' } },
  ]);
});

test('the metrics count the running processes exactly, from one row for each name', async () => {
  await sql(`DELETE FROM waybill.process WHERE group_key = 'old'`);
  await sql(
    `UPDATE waybill.process SET started_at = now() - interval '1h' WHERE group_key = 'odd'`,
  );
  await Promise.all([app.get(ProcessUpkeep).step(), app.get(ProcessUpkeep).step()]);
  await app.get(ProcessUpkeep).step();

  const running = await sql(
    `SELECT FROM waybill.process WHERE name = 'ticket' AND ended_at IS NULL`,
  );
  expect(running.length).toBeGreaterThan(0);
  expect(await metric('processes_running')).toBe(running.length);
  expect(await metric('process_oldest_seconds')).toBeGreaterThanOrEqual(3600);
  expect(await sql(`SELECT FROM waybill.process_count WHERE name = 'ticket'`)).toHaveLength(1);
});

test('the outline names each topic once, and the timers among the jobs', async () => {
  const { consumes, jobs } = await outlineService(moduleOf(TicketSteps));
  expect(consumes.map(({ name }) => name)).toEqual(['opened', 'notes', 'shared']);
  expect(jobs.map(({ type }) => type)).toContain('process:ticket:timer:remind');
});

test.for([
  ['has no @OnTimer step for its timer "remind"', OnStart(Ticket), OnMessage(Notes)],
  [
    'which has a "filter"',
    On(Audit, Notes, (it) => it.id),
    OnMessage(Notes, { filter: () => true }),
  ],
  [
    'differ in its "from"',
    On(Audit, Notes, (it) => it.id, { from: 'latest' }),
    OnMessage(Notes, { from: new Date(0) }),
  ],
] as const)('the boot stops with: %s', async ([message, first, second]) => {
  @Controller()
  class Steps {
    @first
    one() {}

    @second
    two() {}
  }
  await expect(createTestApp(moduleOf(Steps))).rejects.toThrow(message);
});
