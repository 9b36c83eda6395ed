// With `fairBy`, the tenants that have work take turns, however many groups each has. Turns are
// counted in jobs, so the tests hold on a machine of any speed.
import { defineJob, defineLimit, PermanentError } from '@app/platform/jobs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Hints } from '../../../libs/platform/src/jobs/enqueue/hints.js';
import { Executor } from '../../../libs/platform/src/jobs/executor/executor.js';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import { gate, on, onBatch, operator, range, startService, testDatabase } from './support.js';

const mailJob = (policy = {}, fairBy = (mail) => mail.tenant) =>
  defineJob('mail', {
    schema: z.object({ tenant: z.any().optional(), to: z.string() }),
    group: (mail) => mail.to,
    fairBy,
    policy,
  });

const mails = (tenant: string, count: number) =>
  range(count).map((n) => ({ tenant, to: `${tenant}${n}` }));

const refs = (tenant: string, size: number) =>
  mails(tenant, size).map(({ to }) => groupRef('default', to));

/** Stores jobs that no instance hears of. */
function store(db, tenant: string, refs) {
  return db.sql(
    `INSERT INTO waybill.job (id, origin, queue, group_key, type, tenant, payload)
     SELECT gen_random_uuid(), origin, 'default', key, 'mail', $1, json_build_object('tenant', $1::text, 'to', key)
     FROM unnest($2::smallint[], $3::text[]) AS it (origin, key)`,
    [tenant, refs.map((it) => it.origin), refs.map((it) => it.group)],
  );
}

/** A handler that lets one call through at a time, when the test says so. */
function turnstile() {
  const calls: { tenants: string[]; open(): void }[] = [];
  let passed = 0;
  return {
    handler(payload) {
      const { opened, open } = gate();
      calls.push({ tenants: [payload].flat().map((it) => it.tenant), open });
      return opened;
    },
    /** The tenants of the next call. */
    async pass() {
      await expect.poll(() => calls.length, { interval: 1 }).toBeGreaterThan(passed);
      calls[passed].open();
      return calls[passed++].tenants;
    },
  };
}

/** How many groups of a tenant the lane has ready. Until then a slow read could cost it turns. */
const readyOf = ({ app }, tenant: string) =>
  app.get(Executor)['parts'].scheduler.lanes.of('mail')['ready'].countOf(tenant);

const count = (tenants: string[], tenant: string) => tenants.filter((it) => it === tenant).length;

test.for([
  ['one payload', on, { concurrency: 1 }, 30],
  ['a batch', onBatch, { concurrency: 1, batch: 10 }, 3],
] as const)(
  'tenants with more groups than fit in memory leave a small one its turns after a restart: %s',
  async ([, handle, policy, calls]) => {
    const db = await testDatabase();
    await store(db, 'large', refs('large', 25_000));
    // The last that a walk over all groups would come to.
    const last = (it) => it.origin === 99;
    await store(db, 'small', refs('small', 4000).filter(last));
    const [Mail, { handler, pass }] = [mailJob(policy), turnstile()];
    const instance = await db.start({ controllers: [handle(Mail, handler)] });
    await expect.poll(() => readyOf(instance, 'large')).toBeGreaterThan(1000);

    await instance.enqueue(Mail, mails('new', 15));
    await expect.poll(() => readyOf(instance, 'small')).toBeGreaterThan(10);
    await expect.poll(() => readyOf(instance, 'new')).toBe(15);

    await pass();
    const turns = [];
    for (let n = 0; n < calls; n++) turns.push(...(await pass()));
    expect(['large', 'small', 'new'].map((it) => count(turns, it))).toEqual([10, 10, 10]);
  },
);

test('a tenant alone gets every slot, and no group is left behind', async () => {
  const db = await testDatabase();
  const Mail = mailJob();
  const full = gate();
  let calls = 0;
  const instance = await db.start({
    controllers: [
      onBatch(Mail, async () => {
        if (++calls === 4) full.open();
        await full.opened;
      }),
    ],
  });
  await expect.poll(() => instance.origins().length).toBe(100);

  // More than a lane takes hints of, and the routine sweep is off.
  const large = refs('large', 24_000);
  await store(db, 'large', large);
  instance.app.get(Hints).announce(large.map((it) => ({ ...it, type: 'mail', tenant: 'large' })));
  await instance.enqueue(Mail, [...mails('late', 100), { to: 'nobody' }]);

  await db.drained();
});

test('a flood that is too large to announce does not hide a small tenant from its owner', async () => {
  const db = await testDatabase();
  const [Mail, sent] = [mailJob(), []];
  const controllers = [on(Mail, ({ tenant }) => void sent.push(tenant))];
  const owner = await db.start({ controllers });
  await owner.enqueue(Mail, mails('first', 1));
  await db.drained();
  const other = await db.start({ controllers, origins: [] });
  const [flood, small] = [refs('large', 50_000), refs('small', 1)];
  await store(db, 'small', small);

  other.app.get(Hints).announce([...flood, ...small].map((it) => ({ ...it, type: 'mail' })));

  await expect.poll(() => sent).toEqual(['first', 'small']);
});

const MailApi = defineLimit('mail-api', { jobs: 20, per: '1s' });

const ResetPassword = defineJob('mail.reset', {
  schema: z.object({ to: z.string() }),
  group: (mail) => mail.to,
  policy: { limit: MailApi, priority: 1 },
});

const SendDigest = defineJob('mail.digest', {
  schema: z.object({ tenant: z.string(), to: z.string() }),
  group: (mail) => mail.to,
  fairBy: (mail) => mail.tenant,
  policy: { limit: MailApi },
});

test('under a limit, neither a small tenant nor an urgent type waits for 500 mails', async () => {
  const sent: string[] = [];
  const send = ({ to }) => void sent.push(to);
  const { enqueue } = await startService([on(SendDigest, send), on(ResetPassword, send)]);
  await enqueue(SendDigest, mails('large', 500));
  await expect.poll(() => sent.length).toBeGreaterThan(0);

  await enqueue(SendDigest, mails('small', 1));
  await enqueue(ResetPassword, { to: 'urgent' });

  await expect.poll(() => sent).toEqual(expect.arrayContaining(['small0', 'urgent']));
  expect(sent.length).toBeLessThan(250);
});

test('a job keeps its tenant as a timer, as a dead letter and after a replay', async () => {
  const Mail = mailJob({ whenExhausted: 'skip' });
  let fails = true;
  const instance = await startService([
    on(Mail, () => (fails ? Promise.reject(new PermanentError('No')) : gate().opened)),
  ]);
  const { db, enqueue } = instance;
  const tenants = async (table: string) =>
    (await db.sql(`SELECT tenant FROM waybill.${table} ORDER BY 1`)).map((it) => it.tenant);

  await enqueue(Mail, { tenant: 7, to: 'a' }, { delay: '1ms', key: 'a' });
  await enqueue(Mail, { tenant: 'x\0'.repeat(500), to: 'b' }, { delay: '1ms' });
  await enqueue(Mail, { tenant: null, to: 'c' });
  const expected = ['7', expect.stringMatching(/^sha256:/), null];
  await expect.poll(() => tenants('dead_job')).toEqual(expected);

  fails = false;
  await operator(instance).replay({ type: 'mail' }, 'test');
  expect(await tenants('job')).toEqual(expected);
  await expect(enqueue(Mail, { tenant: { id: 1 }, to: 'd' })).rejects.toThrow(
    'The "fairBy" of job "mail" failed: A tenant must be text or a number, not { id: 1 }',
  );
});
