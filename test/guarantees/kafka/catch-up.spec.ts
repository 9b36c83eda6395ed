// A consumer has not caught up while a message waits in any form.
import { PermanentError } from '@app/platform/jobs';
import { defineProcess, StartOn } from '@app/platform/process';
import { Controller } from '@nestjs/common';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { BackfillReports } from '../../../libs/platform/src/ops/backfill-reports.js';
import {
  countRows,
  outsider,
  recorder,
  startReady,
  step,
  stepTopic,
  testService,
} from './support.js';

const since = new Date(0).toISOString();

test('the step that a message has become in a process counts', async () => {
  const topic = stepTopic(1);
  const Trip = defineProcess('trip', { state: z.object({}) });
  @Controller()
  class Steps {
    @StartOn(Trip, topic, (it) => it.key)
    start() {
      throw new PermanentError('No room');
    }
  }
  const { controller } = recorder(topic);
  const reader = await startReady(await testService({ controllers: [controller, Steps] }));
  const ask = () => reader.app.get(BackfillReports).ofConsumer({ topic: topic.name, since });

  await outsider().send(topic.name, [step('a', 1)]);

  await expect.poll(() => countRows(reader, `job WHERE error IS NOT NULL`)).toBe(1);
  await expect.poll(ask).toMatchObject({ unread: 0, isDone: false, unhandled: { isStuck: true } });
});

test('so does a newer message that has replaced a failing one', async () => {
  const topic = stepTopic(1);
  const policy = { keep: 'latest', attempts: Infinity, backoff: { initial: '20ms', max: '20ms' } };
  const { controller } = recorder(topic, ({ n }) => Promise.reject(new Error(`No ${n}`)), {
    policy,
  });
  const reader = await startReady(await testService({ controllers: [controller] }));
  const ask = (mark?) =>
    reader.app.get(BackfillReports).ofConsumer({ topic: topic.name, since, mark });
  await outsider().send(topic.name, [step('a', 1)]);
  await expect.poll(ask).toMatchObject({ unread: 0, unhandled: { error: expect.any(String) } });
  const { mark } = await ask();

  await outsider().send(topic.name, [step('a', 2)]);

  await expect.poll(() => countRows(reader, `job WHERE error LIKE '%No 2'`)).toBe(1);
  expect(await ask({ ...mark, isLast: true })).toMatchObject({ isDone: false });
});
