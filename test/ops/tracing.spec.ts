import { defineJob, OnJob, OnJobBatch } from '@app/platform/jobs';
import { Controller, Logger } from '@nestjs/common';
import { context, propagation, ROOT_CONTEXT } from '@opentelemetry/api';
import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { stopTracing } from '../../libs/platform/src/observability/tracing.js';
import { createService } from '../support/service.js';
import { spansOf, startTraceReceiver } from '../support/trace-receiver.js';

const definition = { schema: z.string(), group: (group: string) => group };
const Single = defineJob('single', definition);
const Batched = defineJob('batched', definition);

@Controller()
class Handlers {
  @OnJob(Single)
  async single() {
    new Logger().error('From the handler');
  }

  @OnJobBatch(Batched)
  async batched() {}
}

const receiver = await startTraceReceiver();
let service: Awaited<ReturnType<typeof createService>>;
let instance: Awaited<ReturnType<typeof service.start>>;

beforeAll(async () => {
  vi.stubEnv('OTEL_BSP_SCHEDULE_DELAY', '50');
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url, LOG_LEVEL: 'error', LOG_FORMAT: 'json' };
  service = await createService({ controllers: [Handlers], env });
  instance = await service.start();
});
afterAll(async () => {
  await service.close();
  await stopTracing();
  receiver.close();
});

async function enqueueInNewTrace(tx, job) {
  const traceId = randomBytes(16).toString('hex');
  const traceparent = `00-${traceId}-${'1'.repeat(16)}-01`;
  const jobId = await context.with(propagation.extract(ROOT_CONTEXT, { traceparent }), () =>
    instance.jobs.enqueue(tx, job, 'a'),
  );
  return { traceId, jobId };
}

test("a handler's log line carries the trace, the job and the group", async () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const ids = await instance.dataSource.transaction((tx) => enqueueInNewTrace(tx, Single));
  const line = () => write.mock.calls.find(([text]) => String(text).includes('From the handler'));
  await expect.poll(line).toBeDefined();
  expect(JSON.parse(String(line()![0]))).toMatchObject({ ...ids, group: 'a', jobType: 'single' });
  write.mockRestore();
});

test('a batch has a span in the trace of each of its jobs, and they link to each other', async () => {
  const [first, second] = await instance.dataSource.transaction(async (tx) => [
    await enqueueInNewTrace(tx, Batched),
    await enqueueInNewTrace(tx, Batched),
  ]);
  for (const [own, other] of [
    [first, second],
    [second, first],
  ]) {
    await expect
      .poll(() => spansOf(receiver.url, own!.traceId))
      .toMatchObject([{ name: 'batched', links: [{ traceId: other!.traceId }] }]);
  }
});
