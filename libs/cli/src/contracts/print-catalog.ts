// Usage: print-catalog.ts OUTPUT_FILE. It reads the workspace that it is run in.
import { writeFileSync } from 'node:fs';
import { outlineService, type ServiceOutline } from '@app/platform/service/outline';
import type { Topic } from '@app/platform/topic';
import type { Type } from '@nestjs/common';
import { z } from 'zod';
import { CONTRACTS, CONTRACTS_INDEX, isTopic } from '../workspace/contracts.js';
import { importFile } from '../workspace/files.js';
import { readServices, type Service } from '../workspace/services.js';
import type { Catalog } from './catalog.js';
import { keyFields } from './key-fields.js';
import { wireSchema } from './wire-schema.js';

const catalog: Catalog = {
  services: [],
  topics: [],
  jobs: [],
  processes: [],
  publishers: [],
  consumers: [],
};

for (const value of Object.values(await importFile(CONTRACTS_INDEX))) {
  if (isTopic(value)) addTopic(value, CONTRACTS);
}
for (const service of readServices()) await addService(service);
writeFileSync(process.argv[2] ?? '', JSON.stringify(catalog));
// A module may have left a timer or a socket open as it loaded.
process.exit();

async function addService(listed: Service): Promise<void> {
  const service = listed.name;
  const { AppModule } = await importFile<{ AppModule: Type }>(`apps/${service}/src/app.module.ts`);
  const { publishes, consumes, jobs, processes, name, id } = await outlineService(AppModule);
  catalog.services.push({ ...listed, declared: { name, id } });
  for (const topic of publishes) {
    addTopic(topic, service);
    catalog.publishers.push({ service, topic: topic.name });
  }
  for (const { name, topic, group } of consumes) {
    if (topic) addTopic(topic, service);
    catalog.consumers.push({ service, topic: name, group });
  }
  for (const job of jobs) {
    const { type, queue, formerNames = [], schedule, codec } = job;
    if (processes.some(({ definition }) => definition.queue === queue && type.startsWith(queue)))
      continue;
    const { cursor } = job as { cursor?: z.ZodType };
    const schemas = { schema: wireSchema(codec.schema), cursor: cursor && wireSchema(cursor) };
    catalog.jobs.push({ service, type, formerNames, recurring: !!schedule, ...schemas });
  }
  for (const process of processes) addProcess(process, service);
}

function addProcess(
  { definition, sources }: ServiceOutline['processes'][number],
  service: string,
): void {
  const { name, codec, formerStates, timers } = definition;
  catalog.processes.push({
    service,
    name,
    state: wireSchema(codec.schema),
    reads: wireSchema(z.union([codec.schema, ...formerStates])),
    timers: Object.entries(timers).map(([name, { type, codec }]) => {
      // The job of a timer wraps the payload, with the id of its process.
      const { shape } = codec.schema as unknown as z.ZodObject<{ payload: z.ZodType }>;
      return { name, type, schema: wireSchema(shape.payload) };
    }),
    sources: sources.map((it) =>
      'type' in it
        ? { name: it.type, formerNames: it.formerNames ?? [] }
        : { name: it.name, formerNames: [] },
    ),
  });
}

function addTopic(topic: Topic, usedBy: string): void {
  const { format = 'json', keys, recordField } = topic.encoding ?? {};
  catalog.topics.push({
    name: topic.name,
    usedBy,
    external: topic.external,
    partitions: topic.unsized ? undefined : topic.partitions,
    format,
    keys: typeof keys === 'object' ? 'registry' : keys,
    recordField,
    keyFields: keyFields((message) => topic.key(message)),
    schema: wireSchema(topic.codec.schema),
  });
}
