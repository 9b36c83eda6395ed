import { z } from 'zod';

const error = 'expected a 64-bit integer, as a number or as text';

const written = z.union(
  [
    z.string().regex(/^-?\d{1,19}$/, { error }),
    z.int(),
    // How the library hands over a JSON number beyond 2^53.
    z.custom<bigint>((value) => typeof value === 'bigint').meta({ type: 'integer' }),
  ],
  { error },
);

/**
 * A `bigint` in code, for ids that a `number` cannot hold. It is read from a JSON number or from
 * text, and written as text, which no reader rounds.
 *
 * @example
 * const Payment = z.object({ id: int64, cents: z.int() });
 */
export const int64 = z.codec(written, z.int64(), {
  decode: (value) => BigInt(value),
  encode: (value) => String(value),
});
