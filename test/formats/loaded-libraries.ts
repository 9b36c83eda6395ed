// Runs a service of plain JSON and then one of Avro, and prints the format libraries loaded after each.
import { defineTopic } from '@app/platform/topic';
import { createRequire } from 'node:module';
import { z } from 'zod';
import { createService, unique } from '../support/service.js';

const { SCHEMA_REGISTRY_URL } = process.env;
const { cache } = createRequire(import.meta.url);
const loaded = () =>
  ['avsc', 'protobufjs', 'ajv'].filter((name) =>
    Object.keys(cache).some((path) => path.includes(`node_modules/${name}/`)),
  );

const results = [];
for (const options of [{}, { format: 'avro', writer: { schema: '"string"' } }] as const) {
  const topic = defineTopic(unique('words'), {
    schema: z.string(),
    key: String,
    partitions: 1,
    ...options,
  });
  const service = await createService({ publishes: [topic], env: { SCHEMA_REGISTRY_URL } });
  const { dataSource, outbox } = await service.start();
  await dataSource.transaction((tx) => outbox.publish(tx, topic, 'word'));
  results.push(loaded());
  await service.close();
}
console.log(JSON.stringify(results));
