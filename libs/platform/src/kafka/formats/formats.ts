import { Injectable } from '@nestjs/common';
import { Health } from '../../observability/health.js';
import type { Encoding } from '../../topic/encoding.js';
import { settlesWithin } from '../../util/promises.js';
import { KafkaSettings } from '../kafka-settings.js';
import { kafkaNameOf } from '../names.js';
import { JSON_READER, registryReader, type KeyAndValue, type Reader } from './reader.js';
import { RegistrySettings } from './registry-settings.js';
import { Registry } from './registry.js';
import { loadCompiler, Schemas } from './schemas.js';
import { Writer } from './writer.js';

const BOOT_WAIT_MS = 2000;

interface EncodedTopic {
  name: string;
  external?: boolean;
  encoding?: Encoding;
}

/** Transcodes at the edge of Kafka, so that everything within a service deals in JSON. */
@Injectable()
export class Formats {
  private readonly registry: Registry;
  private readonly schemas: Schemas;
  private readonly writers = new Map<string, Writer>();

  constructor(
    private readonly settings: RegistrySettings,
    private readonly naming: KafkaSettings,
    private readonly health: Health,
  ) {
    this.registry = new Registry(settings);
    this.schemas = new Schemas(this.registry);
  }

  /** A reader for these messages. It fails if the registry does, and then none is at fault. */
  async readerFor({ encoding }: EncodedTopic, messages: KeyAndValue[]): Promise<Reader> {
    if (!encoding || encoding.format === 'json') return JSON_READER;
    return registryReader(this.schemas, encoding.format, encoding.keys, messages);
  }

  /** Undefined for a topic of plain JSON. */
  writerFor(topic: string): Writer | undefined {
    return this.writers.get(topic);
  }

  /** Gets the schemas of the topics that the service publishes. */
  async prepare(published: EncodedTopic[]): Promise<void> {
    for (const { name, external, encoding } of published) {
      if (!encoding || encoding.format === 'json') continue;
      const writer = new Writer(
        kafkaNameOf(this.naming, { name, external }),
        { ...encoding, format: encoding.format },
        this.registry,
        this.schemas,
      );
      await writer.prepare();
      this.writers.set(name, writer);
    }
    if (!this.settings.SCHEMA_REGISTRY_URL) return;
    // So that even the first message is checked in its transaction. The loops report a failure.
    await settlesWithin(
      Promise.allSettled([...this.writers.values()].map((it) => it.refresh())),
      BOOT_WAIT_MS,
    );
  }

  /** Throws, with the command that installs it, if one of these topics lacks its format's library. */
  async load(topics: EncodedTopic[]): Promise<void> {
    for (const { name, encoding: { format = 'json' } = {} } of topics) {
      if (format !== 'json') await loadCompiler(format, `Topic "${name}"`);
    }
  }

  /** `topics` are all that the service consumes or publishes. */
  start(topics: EncodedTopic[]): void {
    const needy = topics.find(({ encoding }) => encoding && encoding.format !== 'json');
    if (needy && !this.settings.SCHEMA_REGISTRY_URL) {
      throw new Error(
        `SCHEMA_REGISTRY_URL is not set, and topic "${needy.name}" has the format ${needy.encoding?.format}`,
      );
    }
    for (const [topic, { loop }] of this.writers) {
      this.health.register(`schemas ${topic}`, { critical: false, check: () => loop.problem });
      loop.start();
    }
  }

  async stop(): Promise<void> {
    const stopping = [...this.writers.values()].map(({ loop }) => loop.stop());
    this.registry.close();
    await Promise.all(stopping);
  }
}
