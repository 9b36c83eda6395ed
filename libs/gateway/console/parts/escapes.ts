/** Controls, marks with no width, spaces other than the plain one, and blanks where they go unseen. */
const UNSEEN =
  /((?:(?![ \n])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}]|^[ \n]+|(?<! ) +(?=[\r\n]|$)|\n$)+)/u;
const NAMED: Record<string, string> = { '\0': '\\0', '\t': '\\t', '\n': '\\n', '\r': '\\r' };
const BYTES_PER_LINE = 8;

/** The text in pieces. Every second one stands for characters that cannot be seen, as escapes. */
export function reveal(text: string): string[] {
  return text
    .split(UNSEEN)
    .map((piece, index) => (index % 2 === 0 ? piece : Array.from(piece, escape).join('')));
}

/** Lines of an offset, bytes in hex, and those of them that are ASCII. They fit a phone. */
export function hexDump(bytes: Uint8Array): string {
  const lines: string[] = [];
  for (let offset = 0; offset < bytes.length; offset += BYTES_PER_LINE) {
    const line = [...bytes.subarray(offset, offset + BYTES_PER_LINE)];
    const ascii = line.map((it) => (it >= 0x20 && it < 0x7f ? String.fromCharCode(it) : '.'));
    lines.push(`${hex(offset, 4)} ${hexOf(line).padEnd(3 * BYTES_PER_LINE)}${ascii.join('')}`);
  }
  return lines.join('\n');
}

export function hexOf(bytes: Iterable<number>): string {
  return Array.from(bytes, (byte) => hex(byte, 2)).join(' ');
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
}

function escape(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  if (code > 0xffff) return `\\u{${hex(code, 5)}}`;
  return NAMED[character] ?? (code > 0x7f ? `\\u${hex(code, 4)}` : `\\x${hex(code, 2)}`);
}

function hex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, '0');
}
