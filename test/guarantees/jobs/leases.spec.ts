// Leases hold through a slow or pausing Postgres and through steps of its clock. When work does wait
// for a lease or a lock, health says so, and the instance stays ready.
import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { test } from 'vitest';
import { LibraryPool } from '../../../libs/platform/src/database/library-pool.js';
import { Health } from '../../../libs/platform/src/observability/health.js';
import { gate, on, range, record, stepJob, testDatabase } from './support.js';

const Step = stepJob();
const controllers = [on(Step)];
const health = ({ app }) => app.get(Health).report();

test.concurrent(
  'an instance works when a connection takes a second to open',
  async ({ expect, onTestFinished }) => {
    const server = createServer(async (client) => {
      client.on('error', () => {});
      if (isSlow) await setTimeout(1000);
      const postgres = connect(Number(new URL(db.url).port), '127.0.0.1').on('error', () => {});
      client.pipe(postgres).pipe(client);
    });
    onTestFinished(() => void server.close());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const db = await testDatabase(onTestFinished);
    const { port } = server.address() as AddressInfo;
    let isSlow = false;
    // From the executor's start on, which spares the test the migrations' connections.
    const slowDown = { provide: 'slow', useValue: { onModuleInit: () => void (isSlow = true) } };
    const url = Object.assign(new URL(db.url), { port }).href;
    const { enqueue, origins } = await db.start({ url, controllers, providers: [slowDown] });

    await enqueue(Step, { key: 'a', n: 0 });

    await expect.poll(() => db.applied('a')).toEqual([0]);
    expect(origins()).toHaveLength(100);
  },
);

test.concurrent(
  'a running job outlasts pauses of 2.9 s of the network and of Postgres',
  async ({ expect, onTestFinished }) => {
    const db = await testDatabase(onTestFinished);
    const via = await db.proxy();
    const resumed = gate();
    const signals = [];
    const waits = on(Step, async (step, job) => {
      signals.push(job.signal);
      await resumed.opened;
      await record(step, job);
    });
    const { enqueue } = await db.start({ via, controllers: [waits] });
    await enqueue(Step, { key: 'a', n: 0 });
    await expect.poll(() => signals).toHaveLength(1);
    const renewed = () => db.count(`waybill.instance WHERE expires_at > now() + interval '3s'`);

    via.stall();
    await setTimeout(2900);
    via.restore();
    await expect.poll(renewed).toBe(1);
    await db.sql('BEGIN; LOCK waybill.instance; SELECT pg_sleep(2.9); COMMIT');
    await expect.poll(renewed).toBe(1);
    resumed.open();

    await expect.poll(() => db.applied('a')).toEqual([0]);
    expect(signals.map((signal) => signal.aborted)).toEqual([false]);
  },
);

test.concurrent(
  'origins are taken over after the clock has stepped back',
  async ({ expect, onTestFinished }) => {
    const db = await testDatabase(onTestFinished);
    // What a killed instance, and one that stopped, wrote before a step of ten minutes.
    await db.sql(`
    INSERT INTO waybill.instance VALUES ('killed', now() + interval '10m', '{0, 1}', '3.5s');
    UPDATE waybill.lease SET released_at = now() + interval '10m', probation_until = now() + interval '11m',
      owner = CASE WHEN origin < 50 THEN 'killed' END`);

    const { origins } = await db.start({ controllers, origins: range(75) });

    await expect.poll(origins).toHaveLength(100);
  },
);

test.concurrent(
  'health names origins that wait for a lease',
  async ({ expect, onTestFinished }) => {
    const db = await testDatabase(onTestFinished);
    await db.sql(`
    INSERT INTO waybill.instance VALUES ('stuck', 'infinity', '{0, 1, 2}');
    UPDATE waybill.lease SET owner = 'stuck' WHERE origin BETWEEN 3 AND 9`);
    const instance = await db.start({ controllers, origins: range(100).slice(3) });
    const leases = async () => (await health(instance)).checks.leases;

    await expect.poll(leases, { interval: 200 }).toMatch(/jobs of 3 origins .* no instance holds/);
    await db.sql(`UPDATE waybill.lease SET owner = 'stuck' WHERE origin < 3`);
    await expect.poll(leases).toMatch(/leases of 7 origins, which another instance has not/);
    expect((await health(instance)).status).toBe('degraded');

    await db.sql('DELETE FROM waybill.instance');
    await expect.poll(leases).toBe('ok');
  },
);

test.concurrent(
  'with the job table locked, an instance is ready and names the lock',
  async ({ expect, onTestFinished }) => {
    const db = await testDatabase(onTestFinished);
    const instance = await db.start({ controllers });
    const locker = await db.pool.connect();
    onTestFinished(() => locker.release(true));
    await locker.query('BEGIN; LOCK waybill.job');
    const { pool } = instance.app.get(LibraryPool);
    const waiting = Promise.allSettled(range(10).map(() => pool.query('TABLE waybill.job')));

    const locks = `work waits for waybill.job, which is locked by Postgres's process ${locker['processID']}`;
    await expect
      .poll(() => health(instance), { interval: 200 })
      .toMatchObject({ status: 'degraded', checks: { database: 'ok', locks } });
    expect(pool.waitingCount).toBeGreaterThan(0);

    await locker.query('COMMIT');
    await waiting;
    await expect.poll(async () => (await health(instance)).checks.locks).toBe('ok');
  },
);
