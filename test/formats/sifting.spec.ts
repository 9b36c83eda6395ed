import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { OnMessage } from '@app/platform/kafka';
import { defineExternalTopic } from '@app/platform/topic';
import avsc from 'avsc';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { countRows, outsider, startReady, testService } from '../guarantees/kafka/support.js';
import { unique } from '../support/service.js';
import { frame, record, startRegistry } from './registry.js';

test('a filter, an id and a group see the decoded value', async () => {
  const [kafka, registry] = [outsider(), await startRegistry()];
  onTestFinished(() => registry.stop());
  const schema = z.object({ n: z.number() });
  const topic = defineExternalTopic(unique('counts'), {
    schema,
    format: 'avro',
    id: { field: 'n' },
  });
  const Count = record('Count', { n: 'int' });
  const id = await registry.register(`${topic.name}-value`, 'AVRO', Count, []);
  const encode = (n: number) =>
    frame(id, avsc.Type.forSchema(Count as avsc.Schema).toBuffer({ n }));
  await kafka.createTopic(topic.name, 1);
  await kafka.send(
    topic.name,
    [1, 2, 1, 3].map((n) => ({ key: 'k', value: encode(n) })),
  );
  const groups: string[] = [];

  @Controller()
  class Sifter {
    @OnMessage(topic, { filter: ({ value }) => value.n !== 2, group: ({ n }) => `n${n}` })
    handle(@Payload() _count, @Ctx() job) {
      groups.push(job.group);
    }
  }
  const env = { SCHEMA_REGISTRY_URL: registry.url };
  const instance = await startReady(await testService({ controllers: [Sifter], env }));
  await expect.poll(() => groups.toSorted()).toEqual(['n1', 'n3']);
  expect(await countRows(instance, 'inbox_key')).toBe(2);
});
