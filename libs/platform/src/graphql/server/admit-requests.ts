import { promisify } from 'node:util';
import { HttpException } from '@nestjs/common';
import express, { type RequestHandler, type Response } from 'express';
import type { Authenticator } from '../../auth/authenticator.js';
import type { Caller } from '../../auth/caller.js';
import { callers } from '../../auth/callers.js';
import { noteLongNumbers } from './exact-numbers.js';
import { formatError } from './format-error.js';

/**
 * Authenticates a request and only then reads its body. It stands before GraphQL and not in a
 * guard, so it covers every field, `_entities` included, at the cost of one check.
 */
export function admitRequests(authenticator: Authenticator, maxBytes: number): RequestHandler {
  const texts = new WeakMap<object, string>();
  const readBody = promisify(
    express.json({
      limit: maxBytes,
      verify: (request, _, bytes, charset) =>
        void texts.set(request, new TextDecoder(charset).decode(bytes)),
    }),
  );
  return async (request, response, next) => {
    try {
      callers.set(request, await authenticator.authenticate(request.headers));
    } catch (error) {
      return refuseCaller(response, error);
    }
    try {
      await readBody(request, response);
      const { variables } = (request.body ?? {}) as { variables?: unknown };
      noteLongNumbers(variables, texts.get(request) ?? '', ['variables']);
      texts.delete(request);
    } catch (error) {
      return refuseBody(response, error as Error & { status?: number }, maxBytes);
    }
    // Apollo refuses even a GET whose body is undefined.
    request.body ??= {};
    next();
  };
}

/** Who sent a request or opened a socket. It throws if that has not been admitted. */
export function callerOf(request: object): Caller {
  const caller = callers.get(request);
  if (!caller) throw new Error('The request did not pass through admitRequests');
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
  const refusal =
    error.status === 413
      ? {
          message: `The body is over the limit of ${max} bytes`,
          extensions: { code: 'LIMIT_EXCEEDED', limit: 'body', max },
        }
      : { message: `The body is not JSON: ${error.message}`, extensions: { code: 'BAD_REQUEST' } };
  response.status(error.status ?? 400).json({ errors: [refusal] });
}
