// The request's layout: https://kafka.apache.org/protocol#The_Messages_Produce
import Encoder from 'kafkajs/src/protocol/encoder.js';
import crc32C from 'kafkajs/src/protocol/recordBatch/crc32C/crc32C.js';
import protocol from 'kafkajs/src/protocol/requests/index.js';
import type { OutgoingMessage } from './producer.js';
import { API_KEYS, exchange, type Request } from './requests.js';

const ALL_IN_SYNC = -1;
const NONE = -1;
/** A batch's offset and length, which the length leaves out. */
const PREFIX_BYTES = 12;
const CHECKSUM_AT = 17;
const HEADER_BYTES = 61;

type Bytes = OutgoingMessage['value'];

export interface PartitionBatch {
  partition: number;
  messages: OutgoingMessage[];
}

export interface ProduceReply {
  topics: { topicName: string; partitions: { partition: number; errorCode: number }[] }[];
}

/**
 * Sends a batch to each of some topics' partitions, for all replicas in sync to acknowledge. The body is the
 * same in versions 3 to 7. kafkajs would allocate a buffer for every field of every record, which
 * costs more than all the rest of a message's way through a service.
 */
export function produceRequest(
  topics: ReadonlyMap<string, PartitionBatch[]>,
  timeoutMs: number,
): Request<ProduceReply> {
  const encode = (): Encoder => {
    const body = new Encoder().writeInt16(NONE).writeInt16(ALL_IN_SYNC).writeInt32(timeoutMs);
    body.writeInt32(topics.size);
    const now = BigInt(Date.now());
    for (const [topic, batches] of topics) {
      body.writeString(topic).writeInt32(batches.length);
      for (const { partition, messages } of batches) {
        body.writeInt32(partition).writeBytes(encodeBatch(messages, now));
      }
    }
    return body;
  };
  return (broker) => {
    const stock = broker.lookupRequest(API_KEYS.Produce, protocol.requests.Produce);
    const { request, response } = stock({ acks: ALL_IN_SYNC });
    return exchange(broker, { request: { ...request, encode }, response });
  };
}

/** `sizes` are those of its records. */
export function sizeOfBatch(
  messages: OutgoingMessage[],
  sizes = messages.map(sizeOfRecord),
): number {
  return sizes.reduce((sum, size) => sum + sizeOfVarint(size) + size, HEADER_BYTES);
}

/** One uncompressed batch of no transaction, in which every record has the time `now`. */
function encodeBatch(messages: OutgoingMessage[], now: bigint): Buffer {
  const sizes = messages.map(sizeOfRecord);
  const total = sizeOfBatch(messages, sizes);
  const batch = Buffer.allocUnsafe(total).fill(0, 0, HEADER_BYTES);
  batch.writeInt32BE(total - PREFIX_BYTES, 8);
  batch.writeInt8(2, 16); // The format's version.
  batch.writeInt32BE(messages.length - 1, 23);
  batch.writeBigInt64BE(now, 27);
  batch.writeBigInt64BE(now, 35);
  batch.writeBigInt64BE(BigInt(NONE), 43); // The producer's id.
  batch.writeInt32BE(messages.length, 57);

  let at = HEADER_BYTES;
  messages.forEach(({ key, value, headers = {} }, index) => {
    at = writeVarint(batch, at, sizes[index] as number);
    at = batch.writeInt16BE(0, at); // No attributes, and no difference in time.
    at = writeBytes(batch, writeBytes(batch, writeVarint(batch, at, index), key), value);
    const names = Object.keys(headers);
    at = writeVarint(batch, at, names.length);
    for (const name of names) at = writeBytes(batch, writeBytes(batch, at, name), headers[name]);
  });
  batch.writeUInt32BE(crc32C(batch.subarray(CHECKSUM_AT + 4)), CHECKSUM_AT);
  return batch;
}

function sizeOfRecord({ key, value, headers = {} }: OutgoingMessage, index: number): number {
  const names = Object.keys(headers);
  let size = 2 + sizeOfVarint(index) + sizeOfBytes(key) + sizeOfBytes(value);
  for (const name of names) size += sizeOfBytes(name) + sizeOfBytes(headers[name]);
  return size + sizeOfVarint(names.length);
}

function sizeOfBytes(bytes: Bytes = null): number {
  if (bytes === null) return sizeOfVarint(NONE);
  const length = Buffer.byteLength(bytes);
  return sizeOfVarint(length) + length;
}

function writeBytes(batch: Buffer, from: number, bytes: Bytes = null): number {
  if (bytes === null) return writeVarint(batch, from, NONE);
  const at = writeVarint(batch, from, Buffer.byteLength(bytes));
  return at + (typeof bytes === 'string' ? batch.write(bytes, at) : bytes.copy(batch, at));
}

function zigzag(value: number): number {
  return ((value << 1) ^ (value >> 31)) >>> 0;
}

function sizeOfVarint(value: number): number {
  return Math.ceil((32 - Math.clz32(zigzag(value) | 1)) / 7);
}

function writeVarint(batch: Buffer, from: number, value: number): number {
  let at = from;
  let rest = zigzag(value);
  for (; rest > 0x7f; rest >>>= 7) batch[at++] = (rest & 0x7f) | 0x80;
  batch[at++] = rest;
  return at;
}
