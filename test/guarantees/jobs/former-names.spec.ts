// A renamed job type runs what was stored under its former names.
import { defineJob, defineRecurringJob } from '@app/platform/jobs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Executor } from '../../../libs/platform/src/jobs/executor/executor.js';
import { Handlers } from '../../../libs/platform/src/jobs/handlers.js';
import { on, onBatch, operator, record, stepJob, testDatabase } from './support.js';

const schema = z.object({ key: z.string(), n: z.number() });

const SendInvoice = defineJob('invoice.send', {
  formerNames: ['send-invoice'],
  schema,
  group: (job) => job.key,
});

test('waiting, delayed, dead and recurring jobs of a former name run as the new type', async () => {
  const db = await testDatabase();
  const Old = stepJob({ attempts: 1, whenExhausted: 'skip' }, 'send-invoice');
  const OldLatest = stepJob({}, 'old-latest');
  const Latest = defineJob('latest', {
    formerNames: ['old-latest'],
    schema,
    group: (job) => job.key,
    policy: { keep: 'latest' },
  });
  const Yearly = defineRecurringJob('yearly', { cron: '0 0 1 1 *', formerNames: ['annual'] });
  const old = await db.start({ controllers: [on(Old, () => Promise.reject(new Error('No')))] });
  await old.enqueue(Old, { key: 'dead', n: 0 });
  await db.drained();
  await db.sql(`INSERT INTO waybill.recurring_job VALUES ('annual', '2020-06-01Z')`);
  await old.app.get(Executor).stop();
  await old.enqueue(Old, { key: 'waiting', n: 0 });
  await old.enqueue(SendInvoice, { key: 'waiting', n: 1 });
  await old.enqueue(Old, { key: 'waiting', n: 2 });
  await old.enqueue(Old, { key: 'delayed', n: 0 }, { delay: '1h' });
  await old.enqueue(OldLatest, { key: 'latest', n: 0 });
  await old.enqueue(Latest, { key: 'latest', n: 1 });
  await old.enqueue(OldLatest, { key: 'latest', n: 2 });
  await old.stop();
  const [batches, ticks] = [[], []];
  const sender = onBatch(SendInvoice, (steps, batch) => {
    batches.push(batch.jobs.map(({ type }) => type));
    return record(steps, batch);
  });

  const renamed = await db.start({
    controllers: [sender, on(Latest), on(Yearly, ({ tick }) => ticks.push(tick))],
  });
  await expect.poll(() => db.applied('waiting')).toEqual([0, 1, 2]);
  await db.sql('UPDATE waybill.delayed_job SET due_at = now()');
  await operator(renamed).replay({ error: 'No' }, 'me');

  for (const key of ['delayed', 'dead']) await expect.poll(() => db.applied(key)).toEqual([0]);
  expect(batches[0]).toEqual(Array(3).fill('invoice.send'));
  await expect.poll(() => db.applied('latest')).toEqual([2]);
  await expect.poll(() => ticks).toEqual([new Date('2021-01-01Z')]);
});

test.for([
  [{ type: 'old' }, { type: 'new', formerNames: ['old'] }],
  [{ type: 'new', formerNames: ['old'] }, { type: 'old' }],
  [
    { type: 'one', formerNames: ['old'] },
    { type: 'two', formerNames: ['old'] },
  ],
] as any[])('two types cannot claim one name: %j and %j', ([first, second]) => {
  const handlers = new Handlers();
  handlers.add({ ...first, policy: {} });
  expect(() => handlers.add(second)).toThrow('both claim the name "old"');
});
