// Compiled and never run: which methods the handlers' decorators fit.
import { defineJob, OnJob, type BatchContext, type JobContext } from '@app/platform/jobs';
import { OnMessage, OnMessageBatch } from '@app/platform/kafka';
import { defineProcess, On, type Step } from '@app/platform/process';
import { defineTopic } from '@app/platform/topic';
import { z } from 'zod';

const schema = z.object({ orderId: z.string() });
type Order = z.output<typeof schema>;
const Orders = defineTopic('orders', { schema, key: (it) => it.orderId });
const Remind = defineJob('remind', { schema, group: (it) => it.orderId });
const Refund = defineProcess('refund', { state: schema });

export class Handlers {
  @OnMessage(Orders) both(_order: Order, _job: JobContext) {}
  @OnMessage(Orders) neither() {}
  @OnJob(Remind) async contextAlone(_job: JobContext) {}
  @OnMessageBatch(Orders) batchAlone(_batch: BatchContext) {}
  @On(Refund, Orders, (it) => it.orderId) async stepAlone(_step: Step<typeof Refund>) {}

  // @ts-expect-error A context has an id, but the payload has none.
  @OnMessage(Orders) wrongPayload(_order: { id: string }) {}
  // @ts-expect-error The same holds for a step.
  @On(Refund, Orders, (it) => it.orderId) wrongStep(_order: { id: string }) {}
  // @ts-expect-error A batch is an array.
  @OnMessageBatch(Orders) notAnArray(_order: Order) {}
}
