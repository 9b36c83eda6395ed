import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { expect, onTestFinished } from 'vitest';
import { apply, on, stepJob, emptyDatabase } from '../jobs/support.js';

export * from '../jobs/support.js';

export async function sql(url: string, text: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

export const databaseOf = (url: string) => new URL(url).pathname.slice(1);

/** A database, and a role that may log in to it and write `applied`, and nothing else. */
export async function databaseWithRole(server = process.env.POSTGRES_URL) {
  const role = `role_${randomBytes(6).toString('hex')}`;
  await sql(server, `CREATE ROLE ${role} LOGIN PASSWORD 'secret'`);
  // These run last to first, so the database goes before the role.
  onTestFinished(() => sql(server, `DROP ROLE ${role}`).then(() => {}));
  const db = await emptyDatabase(server);
  await db.sql(`GRANT ALL ON applied, applied_seq_seq TO ${role}`);
  const url = Object.assign(new URL(db.url), { username: role, password: 'secret' }).href;
  return { db, role, url };
}

/** Starts a service, and sees a job through a failure, a retry, and a delayed job of its own. */
export async function expectJobsToRun(db, options = {}) {
  const Step = stepJob({}, 'relay');
  const handler = on(Step, (step, job) =>
    job.transaction(async (tx) => {
      if (step.n === 0 && job.attempt === 1) throw new Error('Not yet');
      await apply(tx, step);
      if (step.n === 0) await instance.jobs.enqueue(tx, Step, { ...step, n: 1 }, { delay: 1 });
    }),
  );
  const { controllers = [] } = options as { controllers? };
  const instance = await db.start({ ...options, controllers: [handler, ...controllers] });
  const key = randomBytes(4).toString('hex');
  await instance.enqueue(Step, { key, n: 0 });
  await expect.poll(() => db.applied(key)).toEqual([0, 1]);
  return instance;
}
