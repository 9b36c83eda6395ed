// A process exits at SHUTDOWN_TIMEOUT, so its jobs must have been stopped and handed over by then.
import { Controller } from '@nestjs/common';
import { Ctx } from '@nestjs/microservices';
import { defineJob, OnJob } from '@app/platform/jobs';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { createService } from '../../support/service.js';

const Endless = defineJob('endless', {
  schema: z.object({}),
  group: () => 'one',
  policy: { timeout: '1h' },
});

test.for([
  { SHUTDOWN_TIMEOUT: '1s', JOB_HANDOVER_TIMEOUT: '1h' },
  { SHUTDOWN_TIMEOUT: '1h', JOB_HANDOVER_TIMEOUT: '100ms' },
])('the shorter of %j stops a running job', async (env) => {
  let signal;
  @Controller()
  class Handler {
    @OnJob(Endless)
    run(@Ctx() job) {
      ({ signal } = job);
      return new Promise((resolve) => signal.addEventListener('abort', resolve));
    }
  }
  const service = await createService({ controllers: [Handler], env });
  onTestFinished(service.close);
  const { dataSource, jobs, stop } = await service.start();
  await dataSource.transaction((tx) => jobs.enqueue(tx, Endless, {}));
  await expect.poll(() => signal).toBeDefined();

  await stop();

  expect(signal.aborted).toBe(true);
});
