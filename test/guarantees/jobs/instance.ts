// An instance of a service whose origins the test assigns, in place of Kafka's consumer group.
// It imports nothing of Vitest, so that it can run in a process of its own too.
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { defineJob, Jobs, OnJob, OnJobBatch, type Policy } from '@app/platform/jobs';
import { ServiceModule } from '@app/platform/service';
import assert from 'node:assert';
import { z } from 'zod';
import { createApp } from '../../../libs/platform/src/app/create-app.js';
import { ServiceDataSource } from '../../../libs/platform/src/database/database.js';
import { Executor } from '../../../libs/platform/src/jobs/executor/executor.js';
import { ORIGINS } from '../../../libs/platform/src/jobs/job.js';
import { Upkeep } from '../../../libs/platform/src/jobs/upkeep/upkeep.js';
import { serve } from '../../../libs/platform/src/service/start-service.js';

export const range = (length: number) => Array.from({ length }, (_, index) => index);

/** Blocks the event loop, and uses no CPU. */
export const block = (seconds: number) =>
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, seconds * 1000);

export const ALL = range(ORIGINS);

const Step = z.object({ key: z.string(), n: z.number(), note: z.string().optional() });

/** A job type that is grouped by `key`, and by default retries at once. */
export function stepJob(policy: Policy = {}, type = 'step', queue?: string) {
  return defineJob(type, {
    schema: Step,
    group: (step) => step.key,
    queue,
    policy: { backoff: { initial: '1ms', max: '5ms' }, ...policy },
  });
}

/** A handler that writes its steps to the table `applied`, in its job's transaction. */
export const record = (steps, job) => job.transaction((tx) => apply(tx, steps));

export function apply(tx, steps) {
  const list = [steps].flat();
  return tx.query('INSERT INTO applied (key, n) SELECT * FROM unnest($1::text[], $2::int[])', [
    list.map(({ key }) => key),
    list.map(({ n }) => n),
  ]);
}

export function on(definition, handler: (payload, job) => unknown = record, decorator = OnJob) {
  @Controller()
  class Steps {
    @decorator(definition)
    handle(@Payload() payload, @Ctx() job) {
      return handler(payload, job);
    }
  }
  return Steps;
}

export function onBatch(definition, handler: (payloads, batch) => unknown = record) {
  return on(definition, handler, OnJobBatch as typeof OnJob);
}

/** It would hide a lost wake-up. The sweeps after a new lease or a lost connection still run. */
function stopRoutineSweep(executor: Executor) {
  const { sweeper } = executor['parts'];
  assert(sweeper['restAfter']);
  sweeper['restAfter'] = () => Infinity;
}

export async function startInstance(databaseUrl: string, options) {
  const {
    controllers = [],
    providers = [],
    imports = [],
    origins = ALL,
    env = {},
    sweep = false,
    service,
    ...rest
  } = options;

  @Module({
    imports: [service ?? ServiceModule.forRoot({ name: 'jobs', ...rest }), ...imports],
    controllers,
    providers,
  })
  class AppModule {}

  const app = await createApp(AppModule, {
    PORT: '0',
    AUTH_MODE: 'open',
    LOG_LEVEL: process.env.LOG_LEVEL ?? 'silent',
    DATABASE_URL: databaseUrl,
    KAFKA_BROKERS: process.env.KAFKA_BROKERS,
    ...env,
  });
  const [executor, upkeep, jobs] = [app.get(Executor), app.get(Upkeep), app.get(Jobs)];
  const dataSource = app.get(ServiceDataSource);
  let assigned = new Set<number>(origins);
  const workers = {
    start() {
      executor.start(() => assigned);
      if (!sweep) stopRoutineSweep(executor);
      upkeep.start();
    },
    async stop(graceMs = 0) {
      await Promise.all([executor.stop(graceMs), upkeep.stop()]);
    },
  };
  let stopping: Promise<void> | undefined;
  // Many tests leave a handler hanging.
  const stop = (graceMs = 500) => (stopping ??= workers.stop(graceMs).then(() => app.close()));
  await serve(app, workers).catch(async (error) => {
    await stop();
    throw error;
  });

  return {
    app,
    dataSource,
    jobs,
    stop,
    origins: () => executor.origins(),
    assign(next: number[]) {
      assigned = new Set(next);
      executor.reassign();
    },
    /** Enqueues the steps in one transaction, and returns their ids. */
    enqueue: (definition, steps, enqueueOptions?) =>
      dataSource.transaction((tx) =>
        Promise.all([steps].flat().map((it) => jobs.enqueue(tx, definition, it, enqueueOptions))),
      ),
  };
}
