// The parts of kafkajs 2.2.4 with which `requests.ts` sends requests of its own choosing.

declare module 'kafkajs/src/network/connectionPool.js' {
  import type RequestQueue from 'kafkajs/src/network/requestQueue/index.js';

  export interface Exchange {
    request: object;
    response: { decode: (bytes: Buffer) => unknown; parse?: (decoded: unknown) => unknown };
  }

  export default class ConnectionPool {
    constructor(options: object);
    pool: { requestQueue: RequestQueue }[];
    isConnected(): boolean;
    send(exchange: Exchange): Promise<unknown>;
  }
}

declare module 'kafkajs/src/broker/index.js' {
  import type ConnectionPool from 'kafkajs/src/network/connectionPool.js';
  import type { Exchange } from 'kafkajs/src/network/connectionPool.js';

  export default class Broker {
    constructor(options: { connectionPool: ConnectionPool; logger: object });
    connectionPool: ConnectionPool;
    /** What the broker speaks, by the number of the request. */
    versions: Record<number, { minVersion: number; maxVersion: number } | undefined>;
    connect(): Promise<void>;
    lookupRequest(apiKey: number, definition: unknown): (fields: object) => Exchange;
  }
}

declare module 'kafkajs/src/protocol/requests/index.js' {
  const protocol: { requests: Record<string, unknown> };
  export default protocol;
}

declare module 'kafkajs/src/protocol/error.js' {
  const errors: { createErrorFromCode: (code: number) => Error & { type: string } };
  export default errors;
}

declare module 'kafkajs/src/protocol/encoder.js' {
  export default class Encoder {
    writeBuffer(bytes: Buffer): this;
    buffer: Buffer;
    writeBytes(bytes: Buffer): this;
    writeInt8(value: number): this;
    writeInt16(value: number): this;
    writeInt32(value: number): this;
    writeUInt32(value: number): this;
    writeString(value: string): this;
    writeBoolean(value: boolean): this;
    writeUVarInt(value: number): this;
    writeUVarIntString(value: string): this;
  }
}

declare module 'kafkajs/src/protocol/recordBatch/crc32C/crc32C.js' {
  export default function crc32C(bytes: Buffer): number;
}
