import { Logger } from '@nestjs/common';
import type { NextFunction, Request, Response } from 'express';
import { randomUUID } from 'node:crypto';
import type { EventEmitter } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import { execution, type Execution } from '../execution/execution.js';
import {
  contextName,
  CORRELATION_ID,
  isContextValue,
  MAX_CONTEXT_NAMES,
  MAX_CONTEXT_VALUE_BYTES,
  type WorkContext,
} from '../observability/context.js';

const CALLER_PREFIX = 'x-caller-';
const NOT_PASSED_ON = /^((proxy-)?authorization|cookie|connection|host|(content|sec|x-caller)-.*)$/;

/** Takes the context of a request or a message from its headers. */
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

  /** Express middleware: runs the rest of a request in its context, and answers with its id. */
  readonly middleware = (request: Request, response: Response, next: NextFunction): void => {
    const { headers } = request;
    response.setHeader(CORRELATION_ID, (headers[CORRELATION_ID] = correlationIdOf(headers)));
    const context: Record<string, string> = {};
    // On a forwarded path the prefix is the caller's own, and would get past a proxy's filter.
    const fromGateway = request.path === '/graphql' ? headers : {};
    for (const name of this.names) {
      const value = headers[name] ?? fromGateway[CALLER_PREFIX + name];
      if (isContextValue(value)) context[name] = value;
      else if (value) return refuse(response, name);
    }
    const current = { context: Object.freeze(context) };
    emitWithin(request, current);
    emitWithin(response, current);
    execution.run(current, next);
  };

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
        this.logger.warn(`${tooLong(name)}, so a message's context goes without it`);
      }
    }
    return context;
  }
}

/**
 * What the gateway sends with each part of a client's operation. It cannot know which headers a
 * service propagates, so it offers them all, under names that no service would take for its own.
 */
export function callerHeaders(headers: IncomingHttpHeaders): Record<string, string> {
  const passed: Record<string, string> = { [CORRELATION_ID]: correlationIdOf(headers) };
  for (const [name, value] of Object.entries(headers)) {
    if (typeof value !== 'string' || name === CORRELATION_ID || NOT_PASSED_ON.test(name)) continue;
    passed[CALLER_PREFIX + name] = value;
  }
  return passed;
}

/**
 * Node calls a stream's listeners from the socket, with no context, and so too all that follows
 * middleware which calls `next` from one. Events get the context in which a listener was last added,
 * so that what `withContext` has replaced does not come back.
 */
function emitWithin(stream: EventEmitter, current: Execution): void {
  stream.on('newListener', () => void (current = execution.getStore() ?? current));
  const emit = stream.emit.bind(stream);
  stream.emit = (event: string | symbol, ...args: unknown[]): boolean =>
    event === 'newListener' ? emit(event, ...args) : execution.run(current, emit, event, ...args);
}

/** One that is too long is replaced: no request should fail for how it is to be logged. */
function correlationIdOf(headers: IncomingHttpHeaders): string {
  const given = headers[CORRELATION_ID];
  return isContextValue(given) ? given : randomUUID();
}

function tooLong(name: string): string {
  return `The header "${name}" is not text of at most ${MAX_CONTEXT_VALUE_BYTES} bytes`;
}

/** In a form that both REST and GraphQL clients read. */
function refuse(response: Response, name: string): void {
  const message = tooLong(name);
  const errors = [{ message, extensions: { code: 'BAD_REQUEST' } }];
  response.status(400).json({ statusCode: 400, message, errors });
}
