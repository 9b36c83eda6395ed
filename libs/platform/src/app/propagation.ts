import { Logger } from '@nestjs/common';
import {
  contextName,
  CORRELATION_ID,
  isContextValue,
  MAX_CONTEXT_NAMES,
  MAX_CONTEXT_VALUE_BYTES,
  type WorkContext,
} from '../observability/context.js';

/** Takes the context of a message from its headers. */
export class Propagation {
  private readonly logger = new Logger(Propagation.name);
  private readonly names: string[];
  private readonly warned = new Set<string>();

  constructor(propagate: string[]) {
    this.names = [...new Set([CORRELATION_ID, ...propagate.map(contextName)])];
    if (this.names.length > MAX_CONTEXT_NAMES) {
      throw new TypeError(`"propagate" takes at most ${MAX_CONTEXT_NAMES - 1} headers`);
    }
  }

  /** A value that a context cannot hold is left out. The job's `source` still has it. */
  ofMessage(headers: Record<string, unknown>): WorkContext | undefined {
    let context: Record<string, string> | undefined;
    for (const header in headers) {
      const name = header.toLowerCase();
      if (!this.names.includes(name)) continue;
      // Of a header that is repeated, Kafka's own client gives the last.
      const value: unknown = [headers[header]].flat().at(-1);
      if (isContextValue(value)) (context ??= {})[name] = value;
      else if (value && !this.warned.has(name)) {
        this.warned.add(name);
        this.logger.warn(
          `The header "${name}" is not text of at most ${MAX_CONTEXT_VALUE_BYTES} bytes, ` +
            "so a message's context goes without it",
        );
      }
    }
    return context;
  }
}
