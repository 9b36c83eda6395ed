import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import type { EntityManager } from 'typeorm';
import { z } from 'zod';
import { execution, type Call } from '../../execution/execution.js';
import { TransactionBuffers } from '../../jobs/enqueue/transaction-buffers.js';
import { groupRef, metaText } from '../../jobs/job.js';
import { Provenances } from '../../jobs/provenance.js';
import { contextToStore } from '../../observability/context.js';
import { currentTrace } from '../../observability/tracing.js';
import type { Topic } from '../../topic/define-topic.js';
import { checkOptionNames } from '../../util/option-names.js';
import { Formats } from '../formats/formats.js';
import { checkHeaders } from './headers.js';

export const PUBLISHED_TOPICS = Symbol('PUBLISHED_TOPICS');

const MAX_KEY_BYTES = 10_000;
const PATIENCE = { share: 0.1, mostMs: 100 };

/** What one message can carry besides its key and its value. */
export interface PublishOptions {
  /**
   * Headers for this one message, beside the CloudEvents headers and the context.
   *
   * @example
   * await outbox.publish(tx, Invoices, invoice, { headers: { 'x-schema-version': '2' } });
   */
  headers?: Record<string, string>;
}

/** Names both the type and the queue, so each topic's messages wait apart. */
export function publishJobType(topic: string): string {
  return `publish:${topic}`;
}

/** Publishing is a job, so a message goes out if and only if its transaction commits. */
@Injectable()
export class Outbox implements OnModuleInit {
  private readonly declared: Set<string>;

  constructor(
    private readonly buffers: TransactionBuffers,
    private readonly provenances: Provenances,
    private readonly formats: Formats,
    @Inject(PUBLISHED_TOPICS) private readonly topics: Topic[],
  ) {
    this.declared = new Set(topics.map(({ name }) => name));
  }

  onModuleInit(): Promise<void> {
    return this.formats.prepare(this.topics);
  }

  /**
   * Sends `message` to Kafka once `tx` has committed, and returns its `ce_id`. It rejects a message
   * that the contract refuses, and a topic that is not among the service's `publishes`.
   *
   * @example
   * await dataSource.transaction(async (tx) => {
   *   await tx.insert(Invoice, invoice);
   *   await outbox.publish(tx, Invoices, invoice);
   * });
   */
  async publish<T>(
    tx: EntityManager,
    topic: Topic<T>,
    message: NoInfer<NonNullable<T>>,
    options: PublishOptions = {},
  ): Promise<string> {
    const payload = topic.codec.encode(message);
    return this.add(tx, topic, topic.key(message), payload, options);
  }

  /**
   * Publishes a null value for `key`. The topic's schema must be nullable.
   *
   * @example
   * await outbox.tombstone(tx, Prices, sku);
   */
  async tombstone<T>(
    tx: EntityManager,
    topic: Topic<T | null>,
    key: string,
    options: PublishOptions = {},
  ): Promise<string> {
    // The types cannot tell, since any topic is also a topic of its values or null.
    if (!z.safeEncode(topic.codec.schema, null).success) {
      throw new Error(
        `Make the schema of topic "${topic.name}" .nullable() to publish a tombstone`,
      );
    }
    return this.add(tx, topic, key, topic.codec.encode(null), options);
  }

  private async add(
    tx: EntityManager,
    { name }: Topic,
    key: unknown,
    payload: string,
    options: PublishOptions,
  ): Promise<string> {
    checkOptionNames('publish()', options, ['headers']);
    const { headers } = options;
    if (!this.declared.has(name)) {
      throw new Error(
        `Add topic "${name}" to "publishes" in ServiceModule.forRoot() to publish it`,
      );
    }
    if (typeof key !== 'string' || key === '' || Buffer.byteLength(key) > MAX_KEY_BYTES) {
      throw new TypeError(`A key for topic "${name}" must be text of 1 to ${MAX_KEY_BYTES} bytes`);
    }
    if (headers) checkHeaders(name, headers);
    // So that a message that its schema refuses fails here, and not in the relay after the commit.
    this.formats.writerFor(name)?.check(key, payload);
    const id = randomUUID();
    const type = publishJobType(name);
    const ref = groupRef(type, key);
    const meta = metaText({
      ...currentTrace(),
      context: contextToStore(),
      headers,
      key: key === ref.group ? undefined : key,
    });
    const call = execution.getStore()?.call;
    const job = { ...ref, id, type, payload, meta, delayMs: 0, patienceMs: patienceAfter(call) };
    await this.buffers.add(tx, Object.assign(job, this.provenances.ofWork(ref.group, call ?? {})));
    return id;
  }
}

/**
 * Fuller batches leave more CPU for the handlers, which matters when those are behind. So a message
 * may wait for company, for a small part of the time that its job has waited already.
 */
function patienceAfter(call: Call | undefined): number {
  return Math.min((call?.lateMs ?? 0) * PATIENCE.share, PATIENCE.mostMs);
}
