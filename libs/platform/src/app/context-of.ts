import type { IncomingHttpHeaders } from 'node:http';
import { inspect } from 'node:util';
import { BadRequestException } from '@nestjs/common';
import type { Caller } from '../auth/caller.js';
import {
  isContextValue,
  MAX_CONTEXT_VALUE_BYTES,
  type WorkContext,
} from '../observability/context.js';

/** What a service knows of a request. */
export interface RequestFacts {
  /** Whom a valid token names. Without one, a caller named "anonymous" that has no claims. */
  caller: Caller;
  /** The client's headers, also behind the gateway. A client can put anything in them. */
  headers: IncomingHttpHeaders;
}

type Values = Record<string, unknown> | undefined;

export type ContextOf = (request: RequestFacts) => Values | Promise<Values>;

export const CONTEXT_OF = Symbol('contextOf');

/** What `contextOf` gives for a request, less the values that are missing. */
export async function valuesOf(contextOf: ContextOf, facts: RequestFacts): Promise<WorkContext> {
  const values: Record<string, string> = {};
  for (const [name, value] of Object.entries((await contextOf(facts)) ?? {})) {
    if (value === undefined || value === null || value === '') continue;
    if (typeof value !== 'string') {
      throw new TypeError(`contextOf gave ${inspect(value)} for "${name}", which must be text`);
    }
    if (!isContextValue(value)) {
      throw new BadRequestException(
        `The value of "${name}" is over ${MAX_CONTEXT_VALUE_BYTES} bytes`,
      );
    }
    values[name] = value;
  }
  return values;
}
