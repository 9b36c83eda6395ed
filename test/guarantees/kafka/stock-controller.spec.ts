// A controller written for Nest's own Kafka transport works unchanged, at least once.
import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, KafkaContext, Payload, Transport } from '@nestjs/microservices';
import { expect, test } from 'vitest';
import { unique } from '../../support/service.js';
import { outsider, startReady, testService } from './support.js';

test('it gets parsed values and a KafkaContext, and a failure is retried in order', async () => {
  const topic = unique('stock');
  const seen = [];
  let failed = false;

  @Controller()
  class Stock {
    @EventPattern(topic, Transport.KAFKA)
    handle(@Payload() value, @Ctx() context: KafkaContext) {
      if (!failed) {
        failed = true;
        throw new Error('once');
      }
      const { key, headers, offset } = context.getMessage();
      seen.push({
        value,
        key,
        headers,
        offset,
        at: `${context.getTopic()} ${context.getPartition()}`,
      });
    }
  }
  const kafka = outsider();
  await kafka.createTopic(topic, 1);
  await startReady(await testService({ controllers: [Stock] }));

  const message = (value) => ({ key: 'order-1', value, headers: { tenant: 'acme' } });
  await kafka.send(topic, [
    message('{"total":3,"id":9007199254740993}'),
    message('plain text'),
    message(null),
  ]);

  const expected = [{ total: 3, id: 9007199254740993n }, 'plain text', null].map(
    (value, offset) => ({
      ...message(value),
      offset: String(offset),
      at: `${topic} 0`,
    }),
  );
  await expect.poll(() => seen).toEqual(expected);
});
