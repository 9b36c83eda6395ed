import lz4 from 'lz4js';
import { gunzipSync } from 'node:zlib';
import snappy from 'snappyjs';
import type { ZSTDDecoder } from 'zstddec';
import { ByteReader } from './byte-reader.js';

/** Gives up as soon as its output would pass `limit` bytes, and then returns nothing. */
type Codec = (packed: Buffer, limit: number) => Buffer | undefined | Promise<Buffer | undefined>;

/** By their numbers in a batch's attributes. */
const CODECS: Codec[] = [plain, gunzip, unsnappy, unlz4, unzstd];

const SNAPPY_JAVA = { magic: Buffer.from('\x82SNAPPY\0', 'latin1'), headerBytes: 16 };
const LZ4 = {
  blockChecksums: 0x10,
  contentSize: 0x08,
  storedBlock: 2 ** 31,
  distanceBytes: 2,
  shortestRepeat: 4,
};
let zstd: ZSTDDecoder | undefined;

/** Decompresses the records of a batch, using no more than about `limit` bytes to do so. */
export async function unpack(codec: number, packed: Buffer, limit: number): Promise<Buffer> {
  const decompress = CODECS[codec];
  if (!decompress) throw new Error(`Its compression type ${codec} is unknown`);
  const unpacked = await decompress(packed, limit);
  if (!unpacked) throw tooLarge(limit);
  return unpacked;
}

/** Says that a batch needs more memory than `limit` allows. */
export function tooLarge(limit: number): Error {
  return new Error(`It does not unpack within INBOX_BATCH_LIMIT, ${limit} bytes`);
}

function plain(packed: Buffer, limit: number): Buffer | undefined {
  return packed.length > limit ? undefined : packed;
}

function gunzip(packed: Buffer, limit: number): Buffer | undefined {
  try {
    return gunzipSync(packed, { maxOutputLength: limit });
  } catch (error) {
    if ((error as { code?: string }).code === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw error;
  }
}

/** Java's client writes a header and then blocks with their lengths. Others write one bare block. */
function unsnappy(packed: Buffer, limit: number): Buffer | undefined {
  const blocks: Buffer[] = [];
  if (SNAPPY_JAVA.magic.equals(packed.subarray(0, SNAPPY_JAVA.magic.length))) {
    const reader = new ByteReader(packed, SNAPPY_JAVA.headerBytes);
    while (reader.left > 0) blocks.push(reader.bytes(reader.int32()));
  } else blocks.push(packed);
  // A block begins with its unpacked size.
  const size = blocks.reduce((sum, block) => sum + new ByteReader(block).unsignedVarint(), 0);
  if (size > limit) return undefined;
  return Buffer.concat(blocks.map((block) => snappy.uncompress(block)));
}

/** lz4js reads whole frames too, but with no limit, and it misplaces the checksums of blocks. */
function unlz4(packed: Buffer, limit: number): Buffer | undefined {
  const reader = new ByteReader(packed, 4);
  const flags = reader.int8();
  reader.skip(flags & LZ4.contentSize ? 10 : 2);
  const blocks: { bytes: Buffer; isStored: boolean }[] = [];
  for (let header; (header = reader.bytes(4).readUInt32LE()) !== 0;) {
    const bytes = reader.bytes(header % LZ4.storedBlock);
    blocks.push({ bytes, isStored: header >= LZ4.storedBlock });
    if (flags & LZ4.blockChecksums) reader.skip(4);
  }
  const size = blocks.reduce(
    (sum, { bytes, isStored }) => sum + (isStored ? bytes.length : lz4BlockSize(bytes)),
    0,
  );
  if (size > limit) return undefined;
  const output = Buffer.alloc(size);
  let at = 0;
  for (const { bytes, isStored } of blocks) {
    if (isStored) at += bytes.copy(output, at);
    else at = lz4.decompressBlock(bytes, output, 0, bytes.length, at);
  }
  return output;
}

/**
 * Adds up a block's runs of literal and of repeated bytes. A frame need not tell its size, and room
 * for the best ratio, 255 times the block, would keep the garbage collector busy.
 */
function lz4BlockSize(block: Buffer): number {
  let [size, at] = [0, 0];
  const lengthFrom = (nibble: number): number => {
    let length = nibble;
    for (let byte = nibble === 15 ? 255 : 0; byte === 255; length += byte) byte = block[at++] ?? 0;
    return length;
  };
  while (at < block.length) {
    const token = block[at++] ?? 0;
    const literals = lengthFrom(token >> 4);
    size += literals;
    at += literals + LZ4.distanceBytes;
    if (at <= block.length) size += lengthFrom(token & 15) + LZ4.shortestRepeat;
  }
  return size;
}

async function unzstd(packed: Buffer, limit: number): Promise<Buffer | undefined> {
  zstd ??= new (await import('zstddec')).ZSTDDecoder();
  await zstd.init();
  // It only reserves `limit` bytes, and answers with none at all when they are too few.
  const { buffer, length } = zstd.decode(packed, limit);
  return length === 0 ? undefined : Buffer.from(buffer);
}
