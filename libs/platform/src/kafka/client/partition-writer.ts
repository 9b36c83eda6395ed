import type { BrokerError } from './cluster-state.js';
import { fenceFor, Numbering } from './numbering.js';
import { onTopic } from './permissions.js';
import type { PartitionBatch, ProduceAnswer } from './produce.js';
import type { ProducerIds } from './producer-id.js';
import { isAboutStamp, remedyFor } from './refusals.js';
import { errorOf } from './requests.js';
import type { Delivery, ProducerId, Send, Tracked } from './sends.js';
import { isPacked, sizeOfBatch, writeBatch, type Compression } from './write-batch.js';

/** Sends share a batch up to this size, which is within Kafka's default limit. */
const SHARED_BYTES = 1_000_000;
const DUPLICATE_SEQUENCE_NUMBER = 46;
const MOST_REMEDIES = 3;

/** What a writer needs of its producer. */
export interface WriterHost {
  ids: ProducerIds;
  compression: Compression;
  /** Has `seal` called when the writer's leader can be sent to. */
  queue(writer: PartitionWriter): void;
  /** Whether the log holds this very batch at `offset`. False if that cannot be told. */
  holds(leader: string, batch: PartitionBatch, offset: number): Promise<boolean>;
}

interface Batch extends PartitionBatch {
  id: ProducerId | undefined;
  deliveries: Delivery[];
  /** The sends that it was made of, until its first answer. */
  sends: Send[];
  /** Those of `deliveries` that no other request has carried. */
  firstSent: Delivery[];
  /** The producer that it shuts out. */
  rival?: bigint;
}

/**
 * Writes to one partition, a batch at a time. A batch whose fate is unknown goes first, unchanged,
 * whenever there is something to send. The broker then knows it for a repeat, and its messages are
 * left out of what follows.
 */
export class PartitionWriter {
  leader = '';

  private waiting: Send[] = [];
  private batch: Batch | undefined;
  private isInFlight = false;
  private numbering: Numbering | undefined;
  private readonly shutOut = new Set<bigint>();

  constructor(
    private readonly host: WriterHost,
    private readonly topic: string,
    private readonly partition: number,
  ) {}

  add(leader: string, send: Send): void {
    this.leader = leader;
    this.waiting.push(send);
    if (!this.isInFlight) this.host.queue(this);
  }

  /** The batch to send at once, if any. Then `answered` or `unanswered` must follow. */
  seal(): PartitionBatch | undefined {
    if (this.isInFlight) return undefined;
    this.sift();
    if (this.waiting.length === 0) return undefined;
    const isWanted = (it: Delivery): boolean => it.state !== 'written' && it.isAllowed();
    if (this.batch && !this.batch.deliveries.every(isWanted)) this.drop(this.batch);
    this.batch ??= this.fence() ?? this.next();
    this.isInFlight = this.batch !== undefined;
    return this.batch;
  }

  answered({ errorCode, baseOffset }: ProduceAnswer): void {
    const batch = this.batch as Batch;
    if (errorCode !== 0 && errorCode !== DUPLICATE_SEQUENCE_NUMBER) {
      this.objected(batch, errorOf(errorCode, onTopic('Write', this.topic)));
    } else if (batch.rival !== undefined) {
      this.shutOut.add(batch.rival);
      return void this.countFence(batch, Number(baseOffset));
    } else this.written(batch, Number(baseOffset));
    this.land();
  }

  unanswered(error: Error): void {
    this.doubt(this.batch as Batch, error);
    this.land();
  }

  failWaiting(error: Error): void {
    for (const send of this.waiting.splice(0)) send.settle(error);
  }

  private land(): void {
    this.isInFlight = false;
    this.sift();
    if (this.waiting.length > 0) this.host.queue(this);
  }

  /** Settles the sends that are done, and those that may no longer be made. */
  private sift(): void {
    this.waiting = this.waiting.filter((send) => {
      send.messages = send.messages.filter(({ delivery }) => delivery.state !== 'written');
      const obstacle = send.messages.length > 0 ? this.obstacleTo(send) : undefined;
      if (send.messages.length > 0 && !obstacle) return true;
      send.settle(obstacle);
      return false;
    });
  }

  private obstacleTo({ signal, id, messages }: Send): Error | undefined {
    if (signal?.aborted) return signal.reason as Error;
    if (id && id !== this.host.ids.current) return new Error('The producer is getting a new id');
    if (messages.every(({ delivery }) => delivery.isAllowed())) return undefined;
    return new Error('This instance no longer holds the lease');
  }

  private next(): Batch | undefined {
    const [first, ...others] = this.waiting as [Send, ...Send[]];
    const { id } = first;
    if (id && this.numbering?.id !== id) this.numbering = new Numbering(id);
    if (id && this.numbering?.isUsedUp) {
      this.host.ids.retire(id);
      this.land();
      return undefined;
    }
    const sends = [first];
    let bytes = others.length > 0 ? sizeOfBatch(first.messages) : 0;
    for (const send of first.isAlone ? [] : others) {
      bytes += sizeOfBatch(send.messages);
      if (send.isAlone || send.id !== id || bytes > SHARED_BYTES) break;
      sends.push(send);
    }
    const messages = sends.flatMap((send) => send.messages);
    const stamp = id && this.numbering?.stamp(messages.length);
    return this.batchOf(sends, messages, writeBatch(messages, stamp, this.host.compression));
  }

  /**
   * A request of an instance that has since lost its lease can reach the broker at any time. A broker
   * refuses it only once it has a later epoch of that producer, and only a record can bring it one.
   */
  private fence(): Batch | undefined {
    for (const send of this.waiting) {
      for (const message of send.messages) {
        const rival = this.rivalOf(message);
        if (rival === undefined) continue;
        return {
          ...this.batchOf(
            [send],
            [message],
            writeBatch([message], fenceFor(rival), this.host.compression),
          ),
          rival,
        };
      }
    }
    return undefined;
  }

  private rivalOf({ rivals }: Tracked): bigint | undefined {
    return rivals?.find((it) => !this.shutOut.has(it));
  }

  /** The broker gives the same answer if it wrote another instance's fence instead, so this looks. */
  private async countFence(batch: Batch, offset: number): Promise<void> {
    const message = batch.sends[0]?.messages.find((it) => it.delivery === batch.deliveries[0]);
    const isLast = message && this.rivalOf(message) === undefined;
    if (isLast && offset >= 0 && (await this.host.holds(this.leader, batch, offset))) {
      this.written(batch, offset);
    }
    this.batch = undefined;
    this.land();
  }

  private batchOf(sends: Send[], messages: Tracked[], bytes: Buffer): Batch {
    const { topic, partition } = this;
    const deliveries = messages.map(({ delivery }) => delivery);
    const firstSent = deliveries.filter(({ state }) => state === 'unsent');
    for (const delivery of firstSent) delivery.state = 'in doubt';
    return { topic, partition, bytes, id: sends[0]?.id, deliveries, sends, firstSent };
  }

  private written({ deliveries, partition }: Batch, baseOffset: number): void {
    deliveries.forEach((delivery, index) => {
      delivery.state = 'written';
      if (baseOffset >= 0) delivery.place = { partition, offset: baseOffset + index };
    });
    this.batch = undefined;
  }

  private doubt(batch: Batch, error: Error): void {
    // A fence has the same stamp whatever it holds, so it is made anew.
    const isKept = batch.id && batch.rival === undefined;
    this.batch = isKept ? { ...batch, sends: [], firstSent: [] } : undefined;
    this.failWaiting(error);
  }

  private drop(batch: Batch): void {
    this.batch = undefined;
    if (batch.rival === undefined && batch.id === this.numbering?.id) this.numbering?.restart();
  }

  private objected(batch: Batch, error: BrokerError): void {
    const remedy = remedyFor(error);
    if (remedy === 'repeat') return this.doubt(batch, error);
    this.drop(batch);
    for (const delivery of batch.firstSent) delivery.state = 'unsent';
    const isOfPacking =
      remedy === 'simplify' && isPacked(batch.bytes) && !/AUTHORIZATION/.test(error.type);
    if (isOfPacking) {
      this.host.compression = 'none';
      this.tryAgain(error);
    } else if (batch.rival !== undefined && isAboutStamp(error)) {
      // It is shut out already, or this broker lets nobody use another's id.
      this.shutOut.add(batch.rival);
    } else if (remedy === 'refuse') this.refused(batch, error);
    else if (remedy === 'renumber') this.tryAgain(error);
    else {
      if (batch.id && remedy === 'new id') this.host.ids.retire(batch.id);
      if (batch.id && remedy === 'simplify') this.host.ids.refused(error);
      this.failWaiting(error);
    }
  }

  /** Nothing of a refused batch is written, and the objection may be to a neighbour's message. */
  private refused({ sends }: Batch, error: Error): void {
    const [only] = sends;
    for (const send of sends) send.isAlone = true;
    if (!only || sends.length > 1) return;
    this.waiting = this.waiting.filter((send) => send !== only);
    only.settle(error);
  }

  private tryAgain(error: Error): void {
    if (this.waiting.some((send) => ++send.remedies > MOST_REMEDIES)) this.failWaiting(error);
  }
}
