import protocol from 'kafkajs/src/protocol/requests/index.js';
import { ByteReader } from './byte-reader.js';
import type { PartitionBytes } from './chunks.js';
import { onTopic } from './permissions.js';
import {
  API_KEYS,
  errorOf,
  exchange,
  throwIfFailed,
  type BrokerError,
  type Request,
} from './requests.js';

const READ_COMMITTED = 1;
const FETCH_BYTES = 4_000_000;
const PARTITION_BYTES = 1_048_576;

/** What a broker answered for one partition. */
export interface Fetched extends Omit<PartitionBytes, 'end'> {
  error?: BrokerError;
}

interface Reply {
  clientSideThrottleTime: number;
  errorCode: number;
  partitions: Omit<Fetched, 'start'>[];
}

/**
 * Asks for what follows each partition's offset in `starts`, and leaves the records packed.
 * Only partitions that have bytes or an error are in the answer.
 */
export function fetchRequest(
  topic: string,
  starts: ReadonlyMap<number, number>,
  maxWaitTime: number,
): Request<Fetched[]> {
  const all = [...starts].map(([partition, fetchOffset]) => {
    return { partition, fetchOffset, maxBytes: PARTITION_BYTES };
  });
  // A broker fills its answer in this order, and only the first batch may pass the byte limits.
  const first = Math.floor(Math.random() * all.length);
  const topics = [{ topic, partitions: [...all.slice(first), ...all.slice(0, first)] }];
  const limits = { maxWaitTime, minBytes: 1, maxBytes: FETCH_BYTES };

  return async (broker) => {
    const build = broker.lookupRequest(API_KEYS.Fetch, protocol.requests.Fetch);
    const { request } = build({ ...limits, isolationLevel: READ_COMMITTED, topics });
    const { apiVersion } = request as { apiVersion: number };
    const response = {
      decode: (bytes: Buffer) => decode(new ByteReader(bytes), apiVersion, topic),
    };
    const reply = await exchange<Reply>(broker, { request, response });
    throwIfFailed(reply.errorCode);
    return reply.partitions
      .filter(({ bytes, error }) => error ?? bytes.length > 0)
      .map((it) => ({ ...it, start: starts.get(it.partition) as number }));
  };
}

/** Reads versions 4 to 11, which are those of kafkajs that know transactions. */
function decode(from: ByteReader, version: number, topic: string): Reply {
  const clientSideThrottleTime = from.int32();
  const errorCode = version >= 7 ? from.int16() : 0;
  if (version >= 7) from.skip(4); // The session.
  const topics = from.array(() => {
    from.skip(from.int16()); // The topic's name.
    return from.array(() => {
      const partition = from.int32();
      const code = from.int16();
      from.skip(version >= 5 ? 24 : 16); // The log's end, its stable end and its start.
      const aborted = from.array(() => ({
        producer: from.int64(),
        firstOffset: Number(from.int64()),
      }));
      if (version >= 11) from.skip(4); // A nearer replica.
      const bytes = from.bytes(Math.max(0, from.int32()));
      return {
        partition,
        aborted,
        bytes,
        error: code === 0 ? undefined : errorOf(code, onTopic('Read', topic)),
      };
    });
  });
  return { clientSideThrottleTime, errorCode, partitions: topics.flat() };
}
