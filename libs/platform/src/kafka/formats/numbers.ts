// Numbers between JSON and the binary formats. None of these rounds: what does not fit is refused.

/** Far beyond any real decimal. Printing one takes more than linear time. */
const MAX_DIGITS = 1000;

/** `digits` times ten to the power of minus `scale`. */
export interface Decimal {
  digits: bigint;
  scale: number;
}

/** A number where that is exact, since a bigint is slower to print. */
export function integerToJson(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** From a number, or from text as `int64` writes it. A large number means the digits it prints as. */
export function integerFromJson(value: unknown, bits: number): bigint | undefined {
  const text = numberText(value);
  if (!/^-?\d{1,19}$/.test(text)) return undefined;
  return BigInt.asIntN(bits, BigInt(text)) === BigInt(text) ? BigInt(text) : undefined;
}

/** JSON has no NaN and no infinity, so they are text. */
export function doubleToJson(value: number): number | string {
  return Number.isFinite(value) ? value : String(value);
}

/** The shortest number that is this 32-bit float, so that 0.1 does not come as 0.10000000149. */
export function floatToJson(value: number): number | string {
  if (Number.isInteger(value) || !Number.isFinite(value)) return doubleToJson(value);
  for (let precision = 1; ; precision++) {
    const short = Number(value.toPrecision(precision));
    if (Math.fround(short) === value) return short;
  }
}

/** A fraction takes the nearest float, as it took the nearest double. An integer must stay itself. */
export function fitsFloat(value: number): boolean {
  return (
    !Number.isInteger(value) ||
    Math.fround(value) === value ||
    (!Number.isSafeInteger(value) && Number.isFinite(Math.fround(value)))
  );
}

/** `bytes` is a big-endian integer in two's complement. */
export function decimalToJson(bytes: Uint8Array, scale: number): string {
  if (bytes.length > MAX_DIGITS / 2 || Math.abs(scale) > MAX_DIGITS) {
    throw new Error(`a decimal has more than ${MAX_DIGITS} digits`);
  }
  const value = BigInt.asIntN(bytes.length * 8, BigInt(`0x0${Buffer.from(bytes).toString('hex')}`));
  if (scale <= 0) return String(value * 10n ** BigInt(-scale));
  const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
  return `${value < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** At `scale` if one is given, and otherwise at the scale that it is written with. */
export function decimalFromJson(value: unknown, scale?: number): Decimal | undefined {
  const match = /^(-?\d{1,500})(?:\.(\d{1,500}))?(?:e([+-]?\d{1,3}))?$/i.exec(numberText(value));
  if (!match) return undefined;
  const [, whole = '', fraction = '', exponent = '0'] = match;
  const written = { digits: BigInt(whole + fraction), scale: fraction.length - Number(exponent) };
  if (scale === undefined) return written;
  const factor = 10n ** BigInt(Math.abs(scale - written.scale));
  if (scale >= written.scale) return { digits: written.digits * factor, scale };
  return written.digits % factor === 0n ? { digits: written.digits / factor, scale } : undefined;
}

/** Big-endian two's complement, in the fewest bytes that hold it but no fewer than `size`. */
export function twosComplement(value: bigint, size = 1): Buffer {
  while (BigInt.asIntN(size * 8, value) !== value) size++;
  return Buffer.from(
    BigInt.asUintN(size * 8, value)
      .toString(16)
      .padStart(size * 2, '0'),
    'hex',
  );
}

function numberText(value: unknown): string {
  const isNumeric =
    typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint';
  return isNumeric ? String(value) : '';
}
