// A job that is a process's source keeps the options of its own definition.
import { defineJob, JobContext, OnJob } from '@app/platform/jobs';
import { defineProcess, On, Processes, StartOn, Step } from '@app/platform/process';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { Controller } from '@nestjs/common';
import { Ctx } from '@nestjs/microservices';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { moduleOf } from './tickets.js';

const options = { schema: z.string(), group: (id: string) => id };
const Tally = defineProcess('tally', { state: z.int() });
type TallyStep = Step<typeof Tally>;

async function start(controller): Promise<TestApp> {
  const app = await createTestApp(moduleOf(controller));
  onTestFinished(() => app.close());
  return app;
}

const tally = async (app: TestApp, id: string) => (await app.get(Processes).read(Tally, id))?.state;

test('it takes checkpoints, and reaches the process once, when it ends', async () => {
  const Export = defineJob('export', { ...options, cursor: z.int() });
  const pages: number[] = [];

  @Controller()
  class Exports {
    @OnJob(Export)
    async write(@Ctx() job: JobContext<number>) {
      for (let page = job.cursor ?? 0; page < 3; page++) {
        await job.checkpoint(page + 1, async () => pages.push(page));
        if (page === 1) throw new Error('The disk is full');
      }
    }

    @StartOn(Tally, Export, (id) => id)
    first(@Ctx() step: TallyStep) {
      step.state = 1;
    }

    @On(Tally, Export, (id) => id)
    again(@Ctx() step: TallyStep) {
      step.state++;
    }
  }
  const app = await start(Exports);

  await app.enqueue(Export, 'a');
  await expect(app.drain()).rejects.toThrow('The disk is full');
  expect(await tally(app, 'a')).toBeUndefined();

  await app.drain({ skipWaits: true });
  expect(pages).toEqual([0, 1, 2]);
  expect(await tally(app, 'a')).toBe(1);
});

test('it may ask for a shared commit, though only the process takes it', async () => {
  const Count = defineJob('count', { ...options, policy: { commit: 'shared' } });

  @Controller()
  class Counts {
    @StartOn(Tally, Count, (id) => id)
    first(@Ctx() step: TallyStep) {
      step.state = 1;
    }
  }
  const app = await start(Counts);

  await app.enqueue(Count, 'a');
  await app.drain();
  expect(await tally(app, 'a')).toBe(1);
});
