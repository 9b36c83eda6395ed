import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { stringify } from 'yaml';
import { CommandError } from '../workspace/command-error.js';
import { formatted } from '../workspace/formatted.js';
import { readManifest } from '../workspace/manifest.js';
import { readCatalog, type Catalog, type TopicContract } from './catalog.js';
import type { Schema } from './wire-schema.js';

interface Info {
  title: string;
  version: string;
}

const text = (description: string): object => ({ type: 'string', description });

const OUTBOX_HEADERS = {
  type: 'object',
  description: 'The CloudEvents headers that these services send. They need none to read.',
  properties: {
    ce_id: text('The same on every repeat of a message. Drop repeats by it.'),
    ce_source: text('The service that published the message.'),
    ce_type: text('The topic.'),
    ce_time: text('When the message was published.'),
    ce_specversion: text('The version of CloudEvents.'),
  },
};

/** `waybill contracts export`. */
export async function exportContracts(path: string): Promise<void> {
  const { name = 'workspace', version = '0.0.0' } = readManifest();
  const document = toAsyncApi(await readCatalog(), { title: name, version });
  const content = /\.json$/i.test(path)
    ? `${JSON.stringify(document, null, 2)}\n`
    : stringify(document, { aliasDuplicateObjects: false });
  try {
    await mkdir(dirname(path), { recursive: true });
    // Left in the workspace, the file has to pass `npm run lint`.
    await writeFile(path, await formatted(path, content));
  } catch (error) {
    throw new CommandError(`Cannot write ${path}: ${(error as Error).message}`);
  }
  console.log(`Wrote ${path}.`);
}

/** A channel for each topic, and an operation for each service that publishes or consumes it. */
function toAsyncApi({ topics, publishers, consumers }: Catalog, info: Info): object {
  const names = new Set([...topics.map((it) => it.name), ...consumers.map((it) => it.topic)]);
  const channels = [...names].sort().map((name) => {
    const contract = topics.find((it) => it.name === name);
    const isPublished = publishers.some((it) => it.topic === name);
    return [name, channel(name, contract, isPublished)];
  });
  const operations = [
    ...publishers.map(({ service, topic }) => operation(service, 'send', topic)),
    ...consumers.map(({ service, topic, group }) =>
      operation(service, 'receive', topic, { groupId: { type: 'string', enum: [group] } }),
    ),
  ];
  return {
    asyncapi: '3.0.0',
    info,
    defaultContentType: 'application/json',
    channels: Object.fromEntries(channels) as object,
    operations: Object.fromEntries(operations),
  };
}

function channel(name: string, contract: TopicContract | undefined, isPublished: boolean): object {
  if (!contract) return { address: name, description: 'It is read without a contract.' };
  const { external, partitions, format, recordField, keyFields = [], schema } = contract;
  const key = keyFields.length > 0 ? { key: text(`Made of ${keyFields.join(' and ')}.`) } : {};
  const inRegistry = format !== 'json';
  const named = recordField ? `, with the name of its record in "${recordField}"` : '';
  const message = {
    name,
    ...(inRegistry && {
      contentType: 'application/octet-stream',
      description: `In the format ${format}, with a schema registry. The payload shows it as JSON${named}.`,
    }),
    ...(isPublished && { headers: OUTBOX_HEADERS }),
    payload: placedAt(`#/channels/${name}/messages/${name}/payload`, schema),
    bindings: {
      kafka: {
        ...key,
        ...(inRegistry && { schemaIdLocation: 'payload', schemaIdPayloadEncoding: 'confluent' }),
      },
    },
  };
  return {
    address: name,
    ...(external && { description: 'Someone else owns this topic.' }),
    messages: { [name]: message },
    ...(partitions && { bindings: { kafka: { partitions } } }),
  };
}

function operation(
  service: string,
  action: 'send' | 'receive',
  topic: string,
  kafka?: object,
): [string, object] {
  return [
    `${service}.${action}.${topic}`,
    {
      action,
      summary: `${service} ${action === 'send' ? 'publishes' : 'consumes'} ${topic}.`,
      tags: [{ name: service }],
      channel: { $ref: `#/channels/${topic}` },
      ...(kafka && { bindings: { kafka } }),
    },
  ];
}

/** A schema's references start at its own root, and in the document they start at the document's. */
function placedAt(pointer: string, schema: Schema): Schema {
  return JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    key === '$ref' && typeof value === 'string' ? value.replace(/^#/, pointer) : value,
  ) as Schema;
}
