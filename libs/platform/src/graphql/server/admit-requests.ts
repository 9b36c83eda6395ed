import { promisify } from 'node:util';
import { HttpException } from '@nestjs/common';
import express, { type Request, type RequestHandler, type Response } from 'express';
import { IDEMPOTENT_QUERY } from '../../app/idempotency-key.js';
import type { Authenticator } from '../../auth/authenticator.js';
import type { Caller } from '../../auth/caller.js';
import { callers } from '../../auth/callers.js';
import { noteLongNumbers } from './exact-numbers.js';
import { formatError } from './format-error.js';

/**
 * Authenticates a request and only then reads its body. It stands before GraphQL and not in a
 * guard, so it covers every field, `_entities` included, at the cost of one check. Mount `admit`,
 * and `readAhead` before it if the app's own parsers would come first.
 */
export class Admission {
  private readonly verified = new WeakMap<Request, { caller: Caller; authorization?: string }>();
  private readonly readings = new WeakMap<Request, Promise<void>>();
  private readonly texts = new WeakMap<object, string>();
  private readonly parse: (request: Request, response: Response) => Promise<void>;

  constructor(
    private readonly authenticator: Authenticator,
    private readonly maxBytes: number,
  ) {
    this.parse = promisify(
      express.json({
        limit: maxBytes,
        verify: (request, _, bytes, charset) =>
          void this.texts.set(request, new TextDecoder(charset).decode(bytes)),
      }),
    );
  }

  /** Refuses nothing, because the app's middleware has yet to add its headers, such as for CORS. */
  readonly readAhead: RequestHandler = async (request, response, next) => {
    await this.verify(request)
      .then(() => this.readOnce(request, response))
      .catch(() => undefined);
    next();
  };

  readonly admit: RequestHandler = async (request, response, next) => {
    try {
      callers.set(request, await this.verify(request));
    } catch (error) {
      return refuseCaller(response, error);
    }
    try {
      await this.readOnce(request, response);
    } catch (error) {
      return refuseBody(response, error as Error & { status?: number }, this.maxBytes);
    }
    // Apollo refuses even a GET whose body is undefined.
    const body = (request.body ??= {}) as Record<string, unknown>;
    if (IDEMPOTENT_QUERY in body) body.query = body[IDEMPOTENT_QUERY];
    next();
  };

  /** Once, unless the app's middleware has changed the token. */
  private async verify(request: Request): Promise<Caller> {
    const { authorization } = request.headers;
    const known = this.verified.get(request);
    if (known && known.authorization === authorization) return known.caller;
    const caller = await this.authenticator.authenticate(request.headers);
    this.verified.set(request, { caller, authorization });
    return caller;
  }

  private readOnce(request: Request, response: Response): Promise<void> {
    const reading = this.readings.get(request) ?? this.read(request, response);
    this.readings.set(request, reading);
    return reading;
  }

  private async read(request: Request, response: Response): Promise<void> {
    await this.parse(request, response);
    const { variables } = (request.body ?? {}) as { variables?: unknown };
    noteLongNumbers(variables, this.texts.get(request) ?? '', ['variables']);
    this.texts.delete(request);
  }
}

/** Who sent a request or opened a socket. It throws if that has not been admitted. */
export function callerOf(request: object): Caller {
  const caller = callers.get(request);
  if (!caller) throw new Error('The request has not been admitted');
  return caller;
}

function refuseCaller(response: Response, error: unknown): void {
  const status = error instanceof HttpException ? error.getStatus() : 500;
  if (status === 401) response.setHeader('WWW-Authenticate', 'Bearer');
  response
    .status(status)
    .json({ errors: [formatError({ message: (error as Error).message }, error)] });
}

function refuseBody(response: Response, error: Error & { status?: number }, max: number): void {
  if (response.headersSent) return;
  const refusal =
    error.status === 413
      ? {
          message: `The body is over the limit of ${max} bytes`,
          extensions: { code: 'LIMIT_EXCEEDED', limit: 'body', max },
        }
      : { message: `The body is not JSON: ${error.message}`, extensions: { code: 'BAD_REQUEST' } };
  response.status(error.status ?? 400).json({ errors: [refusal] });
}
