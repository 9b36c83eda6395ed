import { Injectable } from '@nestjs/common';
import { setTimeout } from 'node:timers/promises';
import { AppIdentity } from '../../app/app-identity.js';
import { RetryLater } from '../../jobs/errors.js';
import type { Handler } from '../../jobs/handlers.js';
import { metaOf, type Job } from '../../jobs/job.js';
import { resolvePolicy, type Policy } from '../../jobs/policy.js';
import { Metrics } from '../../observability/metrics.js';
import { backoffDelay } from '../../util/backoff.js';
import { chunkBy } from '../../util/chunk.js';
import { describeError } from '../../util/errors.js';
import { MAX_PAYLOAD_BYTES } from '../../util/json-codec.js';
import { partitionOf } from '../../util/partition.js';
import { isRefusal, Producer, type OutgoingMessage } from '../client/producer.js';
import { KafkaSettings } from '../kafka-settings.js';
import { Topics } from '../topics.js';
import { publishJobType } from './outbox.js';

const POLICY: Policy = { attempts: Infinity, batch: 1000, timeout: '2m', backoff: { max: '1m' } };
const WHILE_DOWN = { initialMs: 100, maxMs: 2000 };
/** Generous for a message's headers, key and framing. */
const OVERHEAD_BYTES = 800;

/** The outbox's other half: a batch handler for each topic, which sends to Kafka. */
@Injectable()
export class Relay {
  private readonly producer: Producer;

  constructor(
    settings: KafkaSettings,
    private readonly identity: AppIdentity,
    private readonly topics: Topics,
    private readonly metrics: Metrics,
  ) {
    this.producer = new Producer(settings, identity.name);
  }

  handlerFor(topic: string): Handler {
    const type = publishJobType(topic);
    let failures = 0;
    const run: Handler['run'] = async (jobs, { signal }) => {
      try {
        await this.send(topic, jobs, signal);
        failures = 0;
      } catch (error) {
        // A refusal is about one message: failing splits the batch until its group stands alone.
        if (isRefusal(error)) throw error;
        // Waiting here, in the slot, keeps a long outage from rewriting every group's row in turn.
        await setTimeout(backoffDelay(WHILE_DOWN, ++failures), undefined, { signal });
        throw new RetryLater('100ms', `Cannot publish: ${describeError(error)}`);
      }
    };
    return { type, queue: type, policy: resolvePolicy(type, POLICY, true), builtIn: true, run };
  }

  close(): void {
    this.producer.close();
  }

  private async send(topic: string, jobs: Job[], signal: AbortSignal): Promise<void> {
    const partitions = this.topics.partitionsOf(topic);
    // Kafka's size limit applies to all that a request holds for one partition.
    for (const chunk of chunkBy(jobs, MAX_PAYLOAD_BYTES, (job) => job.bytes + OVERHEAD_BYTES)) {
      signal.throwIfAborted();
      const messages = chunk.map((job) => this.toMessage(topic, partitions, job));
      const [failure] = (
        await this.producer.send(await this.producer.describe(topic), messages)
      ).values();
      if (failure) throw failure;
    }
    const delay = this.metrics.timer('outbox_delay_seconds', 'Time from commit to Kafka', [
      'topic',
    ]);
    const now = Date.now();
    for (const job of jobs) delay.observe({ topic }, Math.max(0, now - job.createdAt) / 1000);
    this.metrics
      .counter('messages_published_total', 'Messages sent', ['topic'])
      .inc({ topic }, jobs.length);
  }

  private toMessage(topic: string, partitions: number, job: Job): OutgoingMessage {
    const { key = job.group, traceparent } = metaOf(job);
    return {
      key,
      partition: partitionOf(key, partitions),
      value: job.payload === 'null' ? null : job.payload,
      headers: {
        ce_specversion: '1.0',
        ce_id: job.id,
        ce_source: this.identity.name,
        ce_type: topic,
        ce_time: new Date(job.createdAt).toISOString(),
        'content-type': 'application/json',
        ...(traceparent && { traceparent }),
      },
    };
  }
}
