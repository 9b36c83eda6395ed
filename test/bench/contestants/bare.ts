// No queue at all: a table, and the least that it takes to empty it.
import { DataSource } from 'typeorm';
import { chunksOf, type Job, UPDATE_ROW } from '../work.js';
import { compete, databaseUrl, record, settings } from './shared.js';

const { concurrency, plan } = settings;

const db = new DataSource({ type: 'postgres', url: databaseUrl, poolSize: concurrency });
await db.initialize();
await db.query('CREATE TABLE IF NOT EXISTS job (id integer PRIMARY KEY, payload text NOT NULL)');

/** Reads, handles and deletes a batch at a time. */
async function drainInBatches() {
  for (let after = -1; ;) {
    const read = 'SELECT payload FROM job WHERE id > $1 ORDER BY id LIMIT 2000';
    const jobs: Job[] = (await db.query(read, [after])).map((row) => JSON.parse(row.payload));
    if (jobs.length === 0) return;
    jobs.forEach(record);
    await db.query('DELETE FROM job WHERE id = ANY($1)', [jobs.map(({ id }) => id)]);
    after = jobs.at(-1)!.id;
  }
}

// It is spared the reading: its jobs are in memory before the clock starts.
const known = plan ? [...chunksOf(plan)].flat() : [];

/** One transaction for each job, of every `concurrency`th group. */
async function transact(worker: number) {
  for (const job of known.filter(({ id }) => (id % plan.groups) % concurrency === worker)) {
    record(job);
    await db.transaction(async (tx) => {
      await tx.query(UPDATE_ROW, [job.id]);
      await tx.query('DELETE FROM job WHERE id = $1', [job.id]);
    });
  }
}

compete({
  enqueue: (jobs) =>
    db.query('INSERT INTO job SELECT * FROM unnest($1::integer[], $2::text[])', [
      jobs.map(({ id }) => id),
      jobs.map((job) => JSON.stringify(job)),
    ]),
  start() {
    if (plan) for (let worker = 0; worker < concurrency; worker++) void transact(worker);
    else void drainInBatches();
  },
});
