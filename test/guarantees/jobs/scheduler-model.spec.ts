// Whatever the sequence of enqueues, failures, operator actions and changes of owner, the real
// scheduler ends where a list for each group does.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ALL, on, onBatch, operator, record, stepJob, testDatabase } from './support.js';

const ATTEMPTS = 2;
const TYPES = {
  single: stepJob({ attempts: ATTEMPTS }, 'single'),
  batched: stepJob({ attempts: ATTEMPTS, batch: 4 }, 'batched'),
  skipping: stepJob({ attempts: ATTEMPTS, whenExhausted: 'skip' }, 'skipping'),
};

/** One group, as the documentation describes it. */
class Model {
  waiting = [];
  applied = [];
  dead = [];

  /** Runs until the group is empty or blocked. */
  run() {
    for (let head; (head = this.waiting[0]); this.waiting.shift()) {
      if (head.failures < ATTEMPTS) this.applied.push(head.n);
      else if (head.type === 'skipping') this.dead.push(head.n);
      else return;
    }
  }
}

const group = fc.nat(2);
const instance = fc.nat(1);
const newJob = fc.record({
  type: fc.constantFrom(...Object.keys(TYPES)),
  /** How many of its attempts fail. */
  failures: fc.constantFrom(0, 0, 0, 1, ATTEMPTS),
});
const command = (kind: string, fields, weight = 1) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), ...fields }),
});
const commands = fc.array(
  fc.oneof(
    command(
      'enqueue',
      { group, instance, jobs: fc.array(newJob, { minLength: 1, maxLength: 6 }) },
      4,
    ),
    command('retry', { group, instance, mended: fc.boolean() }, 2),
    command('discard', { group, instance }, 2),
    command('move', { boundary: fc.constantFrom(0, 30, 70, 100) }, 2),
  ),
  { minLength: 20, maxLength: 30 },
);

test('two instances agree with the model', async () => {
  const failures = new Map<number, number>();
  const running = new Set<string>();
  const overlaps = [];
  async function handle(payload, job) {
    const [list, infos] = [[payload].flat(), job.jobs ?? [job]];
    const keys = new Set<string>(list.map(({ key }) => key));
    for (const key of keys) if (running.size === running.add(key).size) overlaps.push(key);
    try {
      if (list.some(({ n }, at) => infos[at].attempt <= failures.get(n))) throw new Error('down');
      await record(list, job);
    } finally {
      for (const key of keys) running.delete(key);
    }
  }
  const db = await testDatabase();
  const options = {
    controllers: [
      on(TYPES.single, handle),
      onBatch(TYPES.batched, handle),
      on(TYPES.skipping, handle),
    ],
    // So that no attempt is abandoned, which may overlap its successor.
    env: { JOB_HANDOVER_TIMEOUT: '1m' },
  };
  const instances = [await db.start(options), await db.start({ ...options, origins: [] })];
  const operated = { retry: 0, discard: 0 };
  let runs = 0;

  async function expectState(key: string, { waiting, applied, dead }: Model) {
    const state = async () => ({
      applied: await db.applied(key),
      dead: (await db.dead()).filter((it) => it.key === key).map(({ payload }) => payload.n),
      waiting: await db.sql(
        `SELECT id, run_at IS NOT DISTINCT FROM 'infinity' AS blocked FROM waybill.job
         WHERE group_key = $1 ORDER BY seq`,
        [key],
      ),
    });
    await expect.poll(state).toEqual({
      applied,
      dead,
      waiting: waiting.map(({ id }, at) => ({ id, blocked: at === 0 })),
    });
  }

  async function perform(step, key: string, model: Model) {
    const at = instances[step.instance];
    if (step.kind === 'enqueue') {
      await at.dataSource.transaction(async (tx) => {
        for (const job of step.jobs) {
          const n = failures.size;
          failures.set(n, job.failures);
          const id = await at.jobs.enqueue(tx, TYPES[job.type], { key, n });
          model.waiting.push({ ...job, n, id });
        }
      });
      return;
    }
    const [head] = model.waiting;
    if (!head) return;
    await expectState(key, model);
    operated[step.kind]++;
    if (step.kind === 'discard') {
      model.dead.push(model.waiting.shift().n);
      await operator(at).skip({ id: head.id }, 'test');
    } else {
      if (step.mended) failures.set(head.n, (head.failures = 0));
      await operator(at).retry({ id: head.id }, 'test');
    }
  }

  const property = fc.asyncProperty(commands, async (sequence: any[]) => {
    const run = runs++;
    const models = [new Model(), new Model(), new Model()];
    for (const step of sequence) {
      if (step.kind === 'move') {
        instances[0].assign(ALL.slice(0, step.boundary));
        instances[1].assign(ALL.slice(step.boundary));
      } else {
        await perform(step, `${run}-${step.group}`, models[step.group]);
        models[step.group].run();
      }
    }
    for (const [index, model] of models.entries()) await expectState(`${run}-${index}`, model);
    expect(overlaps).toEqual([]);
  });

  // No shrinking: each failing run would wait out a poll.
  await fc.assert(property, { seed: 20_261_225, numRuns: 15, endOnFailure: true });
  expect(Math.min(operated.retry, operated.discard)).toBeGreaterThan(5);
}, 240_000);
