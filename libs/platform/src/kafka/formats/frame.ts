// Confluent's wire format: a zero byte, the schema's id in four bytes, and then the data.

const HEADER_BYTES = 5;

export interface Frame {
  id: number;
  data: Buffer;
}

export function readFrame(bytes: Buffer | null): Frame | undefined {
  if (!bytes || bytes.length < HEADER_BYTES || bytes[0] !== 0) return undefined;
  return { id: bytes.readInt32BE(1), data: bytes.subarray(HEADER_BYTES) };
}

export function writeFrame({ id, data }: Frame): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeInt32BE(id, 1);
  return Buffer.concat([header, data]);
}
