/** With the key and the context, this fits beside the largest payload in Kafka's default 1 MiB. */
const MAX_HEADER_BYTES = 16_000;

/** Consumers recognise a repeat by these. */
const RESERVED = ['ce_id', 'ce_source'];

/** Throws unless a message can carry these headers. */
export function checkHeaders(topic: string, headers: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(headers)) {
    const subject = `The header "${name}" for topic "${topic}"`;
    if (RESERVED.includes(name)) throw new TypeError(`${subject} is set by the outbox`);
    if (name === '' || typeof value !== 'string') {
      throw new TypeError(`${subject} needs a name, and text as its value`);
    }
  }
  if (Buffer.byteLength(JSON.stringify(headers)) > MAX_HEADER_BYTES) {
    throw new TypeError(`The headers for topic "${topic}" are over ${MAX_HEADER_BYTES} bytes`);
  }
}
