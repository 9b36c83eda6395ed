import { z } from 'zod';
import { checkZod } from './check-zod.js';
import { describeError } from './errors.js';
import { stringifyByReplacer } from './exact-json.js';
import { describeIssues } from './issues.js';
import { keepingFields } from './keep-fields.js';
import { parseAgainst } from './parse-against.js';
import { findChange, isPlainJson } from './read-back.js';
import { traitsOf } from './schema-tree.js';

/** The largest job payload or message. It leaves room for headers in Kafka's default 1 MiB. */
export const MAX_PAYLOAD_BYTES = 1_000_000;

/** Turns values into JSON text and back, checking them against a schema both ways. */
export class JsonCodec<T> {
  /** `subject` names the values in errors, as in `message for topic "gps"`. */
  constructor(
    private readonly subject: string,
    readonly schema: z.ZodType<T>,
  ) {
    checkZod();
    z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any', override: this.refuseNonJson });
  }

  /** Throws, naming the field, unless the text will be read back as the same value. */
  encode(value: T): string {
    const wire = this.unwrap(z.safeEncode(keepingFields(this.schema), value));
    const { takesUndefined, hasRivalCodecs } = traitsOf(this.schema);
    const isPlain = isPlainJson(wire, !takesUndefined);
    const text = isPlain ? JSON.stringify(wire) : stringifyByReplacer(wire ?? null);
    const bytes = Buffer.byteLength(text);
    if (bytes > MAX_PAYLOAD_BYTES) {
      throw this.invalid(`it has ${bytes} bytes, and the limit is ${MAX_PAYLOAD_BYTES}`);
    }
    if (!isPlain || hasRivalCodecs) {
      const change = findChange(value ?? null, wire, this.decode(text) ?? null);
      if (change) throw this.invalid(change);
    }
    return text;
  }

  decode(text: string): T {
    let result: z.ZodSafeParseResult<T>;
    try {
      result = parseAgainst(this.schema, text);
    } catch (error) {
      throw this.invalid(describeError(error));
    }
    return this.unwrap(result);
  }

  private unwrap<Value>(result: z.ZodSafeParseResult<Value>): Value {
    if (result.success) return result.data;
    throw this.invalid(describeIssues(result.error));
  }

  private invalid(reason: string): Error {
    return new Error(`Invalid ${this.subject}: ${reason}`);
  }

  // These would pass on the way out and fail on every receipt, so they are refused at definition.
  private readonly refuseNonJson = ({ zodSchema }: { zodSchema: z.core.$ZodTypes }): void => {
    const { def } = zodSchema._zod;
    if (['date', 'bigint', 'map', 'set'].includes(def.type) && !('coerce' in def && def.coerce)) {
      throw new TypeError(
        `The schema of a ${this.subject} uses z.${def.type}(), which JSON cannot carry. ` +
          'Use isoDate for dates, int64 for large integers, and z.codec() for the rest.',
      );
    }
  };
}
