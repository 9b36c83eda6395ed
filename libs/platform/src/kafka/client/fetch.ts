import Encoder from 'kafkajs/src/protocol/encoder.js';
import protocol from 'kafkajs/src/protocol/requests/index.js';
import { ByteReader } from './byte-reader.js';
import type { PartitionBytes } from './chunks.js';
import type { BrokerError } from './cluster-state.js';
import { onTopic } from './permissions.js';
import { API_KEYS, errorOf, exchange, throwIfFailed, type Request } from './requests.js';

const READ_COMMITTED = 1;
const NONE = -1;
const PARTITION_BYTES = 1_048_576;

export interface FetchLimits {
  maxWaitTime: number;
  maxBytes: number;
}

/** What a broker answered for one partition. */
export interface Fetched extends Omit<PartitionBytes, 'end'> {
  error?: BrokerError;
}

export interface FetchAnswer {
  /** Only those that have bytes or an error. */
  partitions: Fetched[];
  /** How many offsets the broker has past the starts, whether or not they fitted in. */
  unread: number;
}

interface Reply extends FetchAnswer {
  clientSideThrottleTime: number;
  errorCode: number;
}

/**
 * Asks for what follows each partition's offset in `starts`, and leaves the records packed.
 * A broker fills its answer in the order of `starts`, and only the first batch may pass the byte limits.
 */
export function fetchRequest(
  topic: string,
  starts: ReadonlyMap<number, number>,
  limits: FetchLimits,
): Request<FetchAnswer> {
  return async (broker) => {
    const stock = broker.lookupRequest(API_KEYS.Fetch, protocol.requests.Fetch)({}).request;
    const { apiVersion } = stock as { apiVersion: number };
    const request = { ...stock, encode: () => encode(apiVersion, topic, starts, limits) };
    const response = {
      decode: (bytes: Buffer) => decode(new ByteReader(bytes), apiVersion, topic, starts),
    };
    const reply = await exchange<Reply>(broker, { request, response });
    throwIfFailed(reply.errorCode);
    return reply;
  };
}

/**
 * Writes versions 4 to 11, which are those of kafkajs that know transactions. kafkajs would allocate
 * a buffer for each partition, in every fetch of an idle service too.
 */
function encode(
  version: number,
  topic: string,
  starts: ReadonlyMap<number, number>,
  { maxWaitTime, maxBytes }: FetchLimits,
): Encoder {
  // From no replica, and for at least one byte.
  const body = new Encoder().writeInt32(NONE).writeInt32(maxWaitTime).writeInt32(1);
  body.writeInt32(maxBytes).writeInt8(READ_COMMITTED);
  if (version >= 7) body.writeInt32(0).writeInt32(NONE); // No session.
  body.writeInt32(1).writeString(topic).writeInt32(starts.size);
  for (const [partition, start] of starts) {
    body.writeInt32(partition);
    if (version >= 9) body.writeInt32(NONE); // The leader's epoch.
    body.writeInt32(Math.floor(start / 2 ** 32)).writeUInt32(start % 2 ** 32);
    if (version >= 5) body.writeInt32(NONE).writeInt32(NONE); // Where a replica's log starts.
    body.writeInt32(PARTITION_BYTES);
  }
  if (version >= 7) body.writeInt32(0); // What a session should forget.
  if (version >= 11) body.writeString(''); // The rack.
  return body;
}

/** Reads the same versions, and leaves out the partitions that have neither bytes nor an error. */
function decode(
  from: ByteReader,
  version: number,
  topic: string,
  starts: ReadonlyMap<number, number>,
): Reply {
  const clientSideThrottleTime = from.int32();
  const errorCode = version >= 7 ? from.int16() : 0;
  if (version >= 7) from.skip(4); // The session.
  const readAborted = (): Fetched['aborted'][number] => {
    return { producer: from.int64(), firstOffset: Number(from.int64()) };
  };
  const partitions: Reply['partitions'] = [];
  let unread = 0;
  for (let topics = from.int32(); topics > 0; topics--) {
    from.skip(from.int16()); // The topic's name.
    for (let left = from.int32(); left > 0; left--) {
      const partition = from.int32();
      const code = from.int16();
      const start = starts.get(partition) as number;
      from.skip(8); // The log's end, open transactions included.
      unread += Math.max(0, Number(from.int64()) - start);
      if (version >= 5) from.skip(8); // The log's start.
      const aborted = from.array(readAborted);
      if (version >= 11) from.skip(4); // A nearer replica.
      const length = Math.max(0, from.int32());
      if (length === 0 && code === 0) continue;
      const error = code === 0 ? undefined : errorOf(code, onTopic('Read', topic));
      partitions.push({ partition, start, aborted, bytes: from.bytes(length), error });
    }
  }
  return { clientSideThrottleTime, errorCode, partitions, unread };
}
