// Neither a build nor a test checks types, so an option that does not exist is refused by name.
import { defineJob, defineRecurringJob, Jobs, OnJob } from '@app/platform/jobs';
import { OnMessage, OnMessageBatch, Outbox } from '@app/platform/kafka';
import { defineProcess, On } from '@app/platform/process';
import { ServiceModule } from '@app/platform/service';
import { defineExternalTopic, defineTopic } from '@app/platform/topic';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { stockHandler } from '../../libs/platform/src/kafka/transport/stock-handler.js';

const schema = z.string();
const job = { schema, group: String };
const topic = { schema, key: String };
const [Job, Topic] = [defineJob('a', job), defineTopic('a', topic)];
const Process = defineProcess('a', { state: schema });
const jobs = new Jobs(undefined, undefined);
const outbox = new Outbox(undefined, undefined, undefined, [Topic]);
const handle = (definition) => OnJob(definition)(new (class {})(), 'handle', { value() {} });

test.for<[string, (typo: object) => unknown]>([
  ['defineJob', (typo) => defineJob('a', { ...job, ...typo })],
  ['a policy', (policy) => handle(defineJob('a', { ...job, policy }))],
  ['a backoff', (backoff) => handle(defineJob('a', { ...job, policy: { backoff } }))],
  ['defineRecurringJob', (typo) => defineRecurringJob('a', { cron: '0 6 * * *', ...typo })],
  ['enqueue', (typo) => jobs.enqueue(undefined, Job, 'a', typo)],
  ['defineTopic', (typo) => defineTopic('a', { ...topic, ...typo })],
  ['defineExternalTopic', (typo) => defineExternalTopic('a', { schema, ...typo })],
  ['a writer', (writer) => defineTopic('a', { ...topic, format: 'avro', writer })],
  ["the keys' writer", (keys) => defineTopic('a', { ...topic, format: 'avro', keys })],
  ['publish', (typo) => outbox.publish(undefined, Topic, 'a', typo)],
  ['@OnMessage', (typo) => OnMessage(Topic, typo)],
  ['@OnMessageBatch', (typo) => OnMessageBatch(Topic, typo)],
  ["a stock handler's inbox", (typo) => stockHandler('a', undefined, typo)],
  ['defineProcess', (typo) => defineProcess('a', { state: schema, ...typo })],
  ["a process's step", (typo) => On(Process, Topic, String, typo)],
  ['ServiceModule.forRoot', (typo) => ServiceModule.forRoot({ name: 'a', ...typo })],
])('%s', async ([, use]) => {
  await expect(async () => use({ misspelt: 1 })).rejects.toThrow('"misspelt"');
});
