import { backfilled, OnMessage } from '@app/platform/kafka';
import { Operator } from '@app/platform/ops';
import { defineProcess, StartOn } from '@app/platform/process';
import { ServiceModule } from '@app/platform/service';
import { createTestApp } from '@app/platform/testing';
import { defineTopic } from '@app/platform/topic';
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { setTimeout } from 'node:timers/promises';
import * as o from 'typeorm';
import { test } from 'vitest';
import { z } from 'zod';
import { BackfillReports } from '../../libs/platform/src/ops/backfill-reports.js';
import { Inbox } from '../../libs/platform/src/kafka/inbox/inbox.js';
import { operator, startService } from './jobs/support.js';
const T = defineTopic('things', { schema: z.object({ id: z.string() }), key: (it) => it.id });
const P = defineProcess('pp', { state: z.object({}), policy: { attempts: 1 } });
test('fanout', async () => {
  @Controller() class C {
    @OnMessage(T) async plain(@Payload() m) {}
    @StartOn(P, T, (m) => m.id) async s(@Payload() m, @Ctx() step) { throw new Error('step fails'); }
  }
  @Module({ imports: [ServiceModule.forRoot({ name: 'cons' })], controllers: [C] }) class M {}
  const app = await createTestApp(M);
  const since = new Date(Date.now() - 5000).toISOString();
  await app.deliver(T, { id: 'a' }).catch(() => {});
  await app.drain().catch(() => {});
  console.log('FAN', JSON.stringify([await app.get(o.DataSource).query('SELECT type, queue, error, run_at::text FROM waybill.job'), await app.get(BackfillReports).ofConsumer({ topic: 'things', since, mark: { storedBy: new Date().toISOString() } })]));
  await app.close();
}, 30000);
test('latest', async () => {
  @Controller() class C { @OnMessage(T, { policy: { keep: 'latest', attempts: 1 } }) async plain(@Payload() m) { throw new Error('fails'); } }
  const s = await startService([C]);
  const inbox = s.app.get(Inbox);
  const since = new Date(Date.now() - 5000).toISOString();
  await operator(s).pause('message:things', 'ada');
  const put = (offset) => inbox.store(inbox.subscriptions.get('things'), [{ partition: 0, offset, timestamp: Date.now(), key: Buffer.from('a'), value: Buffer.from('{"id":"a"}'), headers: [] } as any]);
  await put(0); await setTimeout(50);
  const storedBy = new Date().toISOString(); await setTimeout(50);
  await put(1);
  await operator(s).resume('message:things', 'ada'); await setTimeout(1500);
  console.log('LATEST', JSON.stringify([await s.db.sql('SELECT type, error, run_at::text FROM waybill.job'), await s.app.get(BackfillReports).ofConsumer({ topic: 'things', since, mark: { storedBy } })]));
}, 30000);
@o.Entity() class Row { @o.PrimaryColumn('int') id!: number; }
test('slow', async () => {
  let calls = 0;
  const s = await startService([], { entities: [Row], publishes: [backfilled(T, { entity: Row, message: async (r, tx) => { calls++; await tx.query('SELECT pg_sleep(0.07)'); return { id: String(r.id) }; } })] });
  await s.db.sql('CREATE TABLE "row" (id int PRIMARY KEY)'); await s.db.sql('INSERT INTO "row" SELECT generate_series(1,600)');
  await operator(s).backfill('things', 'ada');
  await setTimeout(2000);
  const t = Date.now();
  await s.db.sql('DELETE FROM "row" WHERE id = 3');
  const waited = Date.now() - t;
  await setTimeout(35000);
  console.log('SLOW', waited, calls, JSON.stringify([await s.app.get(BackfillReports).ofOwner('things'), await s.db.sql('SELECT attempts FROM waybill.job')]));
}, 100000);
