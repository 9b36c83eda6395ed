import { Injectable } from '@nestjs/common';
import { setTimeout } from 'node:timers/promises';
import { AppIdentity } from '../../app/app-identity.js';
import { LibraryPool } from '../../database/library-pool.js';
import { PartlyDone, RetryLater } from '../../jobs/errors.js';
import { Executor } from '../../jobs/executor/executor.js';
import type { Handler } from '../../jobs/handlers.js';
import { metaOf, type Job } from '../../jobs/job.js';
import { resolvePolicy, type Policy } from '../../jobs/policy.js';
import { Metrics } from '../../observability/metrics.js';
import { chunkBy } from '../../util/chunk.js';
import { describeError } from '../../util/errors.js';
import { MAX_PAYLOAD_BYTES } from '../../util/json-codec.js';
import { partitionOf } from '../../util/partition.js';
import {
  isRefusal,
  Producer,
  type OutgoingMessage,
  type SendOptions,
  type TopicState,
} from '../client/index.js';
import { Formats } from '../formats/formats.js';
import { KafkaSettings } from '../kafka-settings.js';
import type { TopicSpec } from '../layout.js';
import { kafkaNameOf } from '../names.js';
import { Deliveries } from './deliveries.js';
import { KeySpread } from './key-spread.js';
import { Outage } from './outage.js';
import { publishJobType } from './outbox.js';
import { Senders } from './senders.js';

const POLICY: Policy = { attempts: Infinity, batch: 1000, timeout: '2m', backoff: { max: '1m' } };
/** A request to Kafka costs much the same for one message as for fifty. An idle relay never waits. */
const GATHER_MS = 10;
/** Generous for a message's headers, key and framing. */
const OVERHEAD_BYTES = 800;

interface Entry {
  job: Job;
  message: OutgoingMessage;
}

interface Route extends Pick<SendOptions, 'id'> {
  topic: TopicState;
  spread: number;
}

/** What kept a batch's messages for one partition from Kafka. */
type Failures = Map<number, Error>;

/** The outbox's other half: a batch handler for each topic, which sends to Kafka. */
@Injectable()
export class Relay {
  private readonly producer: Producer;
  private readonly deliveries: Deliveries;
  private readonly senders: Senders;

  constructor(
    private readonly settings: KafkaSettings,
    private readonly identity: AppIdentity,
    private readonly keySpread: KeySpread,
    private readonly formats: Formats,
    private readonly metrics: Metrics,
    executor: Executor,
    pool: LibraryPool,
  ) {
    this.producer = new Producer(settings, identity.id);
    this.deliveries = new Deliveries((epoch) => executor.holds(epoch));
    this.senders = new Senders(pool, this.producer);
  }

  handlerFor(topic: TopicSpec): Handler {
    const type = publishJobType(topic.name);
    const outage = new Outage();
    const run: Handler['run'] = (jobs, { signal }) => this.publish(topic, outage, jobs, signal);
    const policy = resolvePolicy(type, POLICY, true);
    const onEnded: Handler['onEnded'] = (jobs) => this.deliveries.forget(jobs);
    const sentAs: Handler['sentAs'] = (job) => {
      const place = this.deliveries.placeOf(job);
      return place && `${topic.name} ${place.partition} ${place.offset}`;
    };
    return { type, queue: type, policy, builtIn: true, gatherMs: GATHER_MS, run, onEnded, sentAs };
  }

  problem(): string | undefined {
    return this.producer.problem();
  }

  /** Call it when nothing runs under the leases any more, and before they are released. */
  handOver(origins: number[]): Promise<void> {
    const answered = this.deliveries.handOver(origins);
    // The id stays enrolled for the others, and the next owner will shut it out.
    if (answered.length < origins.length) this.producer.retire();
    return this.senders.withdraw(answered);
  }

  close(): void {
    this.producer.close();
  }

  /** Ends the jobs of the partitions that took their messages, whatever became of the others. */
  private async publish(
    spec: TopicSpec,
    outage: Outage,
    jobs: Job[],
    signal: AbortSignal,
  ): Promise<void> {
    const { topic, spread, id } = await this.locate(spec).catch((error: unknown) =>
      holdBack(outage, error, signal),
    );
    const rivals = id && (await this.senders.rivalsOf(jobs, id, topic.clusterId ?? ''));
    signal.throwIfAborted();
    const entries = jobs.map((job) => ({ job, message: this.toMessage(spec.name, spread, job) }));
    for (const { job, message } of entries) {
      message.delivery = this.deliveries.of(job);
      message.rivals = rivals?.get(job.group);
    }
    const failures = await this.send(topic, entries, { id, signal });
    // After a timeout, the next call may be using them.
    signal.throwIfAborted();
    if (failures.size > 0) this.deliveries.forgetUnsent(jobs);

    const sent: Job[] = [];
    const unsent = new Set<string>();
    for (const { job, message } of entries) {
      const failure = failures.get(message.partition);
      if (failure) unsent.add(job.group);
      else sent.push(job);
      if (failure && !isRefusal(failure)) outage.failed(message.partition);
      else outage.succeeded(message.partition);
    }
    this.count(spec.name, sent);

    const [first] = failures;
    if (!first) return;
    // A refusal is about one message: failing splits what is left until its group stands alone.
    const refusal = [...failures.values()].find(isRefusal);
    const [partition, error] = first;
    if (outage.covers(spread)) await holdBack(outage, error, signal);
    throw new PartlyDone(unsent, refusal ?? retryLater(outage.waitMs(partition), error));
  }

  private async locate(spec: TopicSpec): Promise<Route> {
    this.formats.writerFor(spec.name)?.assertReady();
    const topic = await this.producer.describe(kafkaNameOf(this.settings, spec));
    const spread = await this.keySpread.of(spec, topic.partitions.length);
    return { topic, spread, id: await this.producer.id(topic) };
  }

  private async send(topic: TopicState, entries: Entry[], options: SendOptions): Promise<Failures> {
    const failures: Failures = new Map();
    // Kafka's size limit applies to all that a request holds for one partition.
    for (const chunk of chunkBy(entries, MAX_PAYLOAD_BYTES, sizeOf)) {
      // After a failure, a partition's later messages would overtake those that failed.
      const messages = chunk.map((it) => it.message).filter((it) => !failures.has(it.partition));
      for (const [partition, error] of await this.producer.send(topic, messages, options))
        failures.set(partition, error);
    }
    return failures;
  }

  private count(topic: string, sent: Job[]): void {
    const delay = this.metrics.timer('outbox_delay_seconds', 'Time from commit to Kafka', [
      'topic',
    ]);
    const now = Date.now();
    for (const job of sent) delay.observe({ topic }, Math.max(0, now - job.createdAt) / 1000);
    this.metrics
      .counter('messages_published_total', 'Messages sent', ['topic'])
      .inc({ topic }, sent.length);
  }

  /** @internal The test kit, which has no broker, carries what it gives. */
  toMessage(topic: string, partitions: number, job: Job): OutgoingMessage {
    const { key = job.group, traceparent, tracestate, context, headers } = metaOf(job);
    const writer = this.formats.writerFor(topic);
    const encoded = writer?.encode(key, job.payload) ?? {
      key,
      value: job.payload === 'null' ? null : job.payload,
    };
    return {
      key: encoded.key,
      partition: partitionOf(encoded.key, partitions),
      value: encoded.value,
      headers: {
        ce_specversion: '1.0',
        ce_id: job.id,
        ce_source: this.identity.id,
        ce_type: topic,
        ce_time: new Date(job.createdAt).toISOString(),
        'content-type': writer?.contentType ?? 'application/json',
        ...(traceparent && { traceparent }),
        ...(tracestate && { tracestate }),
        ...context,
        ...headers,
      },
    };
  }
}

/**
 * For when the whole topic is out of reach. Waiting here, in the slot, keeps a long outage from
 * rewriting every group's row in turn.
 */
async function holdBack(outage: Outage, error: unknown, signal: AbortSignal): Promise<never> {
  await setTimeout(outage.nextPauseMs(), undefined, { signal });
  throw retryLater(100, error);
}

/** Encoding can make a value larger than its JSON. */
function sizeOf({ job, message }: Entry): number {
  return Math.max(job.bytes, message.value?.length ?? 0) + OVERHEAD_BYTES;
}

function retryLater(millis: number, error: unknown): RetryLater {
  return new RetryLater(millis, `Cannot publish: ${describeError(error)}`);
}
