// How a message reaches its process, and keeps its place there, when something is amiss on the way.
import { defineJob, PermanentError } from '@app/platform/jobs';
import { OnMessage } from '@app/platform/kafka';
import { Operator } from '@app/platform/ops';
import { defineProcess, On, OnTimer, Processes, StartOn, Step } from '@app/platform/process';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { randomUUID } from 'node:crypto';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { Echoes, moduleOf, Notes, Opened, Shared } from './tickets.js';

const Note = z.object({ id: z.string(), text: z.string() });
type Note = z.infer<typeof Note>;

const Add = defineJob('add', { formerNames: ['append'], schema: Note, group: (note) => note.id });
const Log = defineProcess('log', {
  state: z.array(z.string()),
  timers: { expire: z.object({}) },
  waitForStart: '1d',
});
type LogStep = Step<typeof Log>;

const plain: string[] = [];
let idOf = (note: Note) => note.id;

@Controller()
class LogSteps {
  @StartOn(Log, Opened, (note) => note.id)
  async open(@Ctx() step: LogStep) {
    step.state = [];
    step.schedule('expire', {}, { delay: '1h' });
    // The process gets no further than this message for now, as in a service that is behind.
    await step.tx.query(
      `UPDATE waybill.job SET run_at = 'infinity', error = 'Behind'
       WHERE group_key = $1 AND payload LIKE '%"behind"%'`,
      [step.id],
    );
  }

  @On(Log, Notes, (note) => note.id)
  note(@Payload() { text }: Note, @Ctx() step: LogStep) {
    if (text === 'bad') throw new PermanentError('A bad note');
    if (text === 'quiet') step.cancel('expire');
    step.state.push(text);
  }

  @On(Log, Shared, (note) => idOf(note as Note))
  shared(@Payload() note: Note, @Ctx() step: LogStep) {
    this.note(note, step);
  }

  @On(Log, Add, (note) => note.id)
  add(@Payload() note: Note, @Ctx() step: LogStep) {
    this.note(note, step);
  }

  @OnTimer(Log, 'expire')
  expire(@Ctx() step: LogStep) {
    step.state.push('expired');
  }

  @StartOn(Log, Echoes, () => randomUUID())
  unsteady(@Ctx() step: LogStep) {
    step.state = [];
  }

  @OnMessage(Shared)
  plain(@Payload() { text }: Note) {
    plain.push(text);
  }
}

let app: TestApp;
beforeAll(async () => void (app = await createTestApp(moduleOf(LogSteps))));
afterAll(() => app.close());

async function send(to, id: string, ...texts: string[]) {
  for (const text of texts) await app.deliver(to, { id, text });
}
const log = async (id: string) => (await app.get(Processes).read(Log, id))?.state;
const sql = (text: string) => app.get(DataSource).query(text);

test.for([
  [['in time'], ['early', 'behind', 'in time', 'expired', 'too late']],
  [['quiet'], ['early', 'behind', 'quiet', 'too late']],
])('a timer keeps its place while early messages catch up: %s', async ([[text], expected]) => {
  await send(Notes, text, 'early');
  await send(Opened, text, 'start');
  await send(Notes, text, 'behind', text);
  await expect(app.advance('1h')).rejects.toThrow('Behind');
  await send(Notes, text, 'too late');

  await app.get(Operator).retry({ error: 'Behind' }, 'test');
  await app.advance('1s');
  expect(await log(text)).toEqual(expected);
});

test('an early message that is skipped does not send the later ones round for ever', async () => {
  await send(Notes, 'skipped', 'bad');
  await send(Opened, 'skipped', 'start');
  await expect(app.drain()).rejects.toThrow('A bad note');
  await send(Notes, 'skipped', 'in time');
  await app.advance('1h');

  await app.get(Operator).skip({ error: 'A bad note' }, 'test');
  await expect(app.drain()).rejects.toThrow('A bad note');
  expect(await log('skipped')).toEqual(['in time', 'expired']);
  expect(await sql(`SELECT FROM waybill.process WHERE group_key = 'skipped' AND kept > 0`)).toEqual(
    [],
  );
});

test('a job that was handed over under its former name still runs', async () => {
  await app.enqueue(Add, { id: 'renamed', text: 'added' });
  await app.drain();
  await sql(`UPDATE waybill.delayed_job SET type = replace(type, 'job:add', 'job:append')`);

  await send(Opened, 'renamed', 'start');
  await app.drain();
  expect(await log('renamed')).toEqual(['added']);
});

test('a message that gives a process no usable id holds up no other reader, and can be replayed', async () => {
  await send(Opened, 'mended', 'start');
  await send(Shared, '', 'no id');
  await send(Shared, 'mended', 'next');
  await expect(app.drain()).rejects.toThrow('The id of process "log" must be text, not empty');
  expect(plain).toEqual(['no id', 'next']);

  idOf = (note) => note.id || 'mended';
  await app.get(Operator).replay({ type: 'process:log:message:shared' }, 'test');
  await app.drain();
  expect(await log('mended')).toEqual(['next', 'no id']);
  expect(plain).toEqual(['no id', 'next']);
});

test('a waiting message follows its id when a release works that out differently', async () => {
  await send(Shared, 'moved', 'waited');
  await app.drain();

  idOf = (note) => `eu:${note.id}`;
  await send(Opened, 'eu:moved', 'start');
  await app.drain();
  await sql(`UPDATE waybill.delayed_job SET due_at = 'epoch' WHERE group_key = 'moved'`);
  await app.drain();
  expect(await log('eu:moved')).toEqual(['waited']);
});

test('an id that differs at each call makes a dead letter', async () => {
  await send(Echoes, 'any', 'start');
  await expect(app.drain()).rejects.toThrow('must give the same id');
});
