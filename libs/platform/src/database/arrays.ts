// Array parameters, ready for the wire. pg would quote and escape each element for Postgres to
// parse again, which for JSON costs more than storing it.

const BYTEA_OID = 17;
const TEXT_OID = 25;

/** For a parameter cast to an array of numbers, booleans or UUIDs, which need no quotes. */
export function plainArray(values: (number | string | boolean)[]): string {
  return `{${values.join()}}`;
}

/** For a parameter cast to `text[]`. */
export function textArray(values: (string | null)[]): Buffer {
  return binaryArray(TEXT_OID, values);
}

/** For a parameter cast to `bytea[]`, which pg would spell out in hex, at twice the size. */
export function byteaArray(values: (Buffer | null)[]): Buffer {
  return binaryArray(BYTEA_OID, values);
}

/** In the form that `array_recv` reads. */
function binaryArray(type: number, values: (string | Buffer | null)[]): Buffer {
  const header = [1, Number(values.includes(null)), type, values.length, 1];
  let size = 4 * (header.length + values.length);
  for (const value of values) if (value !== null) size += Buffer.byteLength(value);

  const buffer = Buffer.allocUnsafe(size);
  let at = 0;
  // Dimensions, whether there are nulls, the elements' type, their number and the first index.
  for (const field of header) at = buffer.writeInt32BE(field, at);
  for (const value of values) {
    const length =
      typeof value === 'string' ? buffer.write(value, at + 4) : (value?.copy(buffer, at + 4) ?? -1);
    at = buffer.writeInt32BE(length, at) + Math.max(0, length);
  }
  return buffer;
}
