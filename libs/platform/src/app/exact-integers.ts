import { ExpressAdapter } from '@nestjs/platform-express';
import type { Request, RequestHandler, Response } from 'express';
import { isLarge, restoreIntegers, someValue, stringifyExactly } from '../util/exact-json.js';

/** Puts a bigint in a parsed JSON body wherever JSON.parse has changed an integer. */
export function makeBodyExact(request: Request, response: Response, bytes: Buffer[]): void {
  if (!someValue(request.body, isLarge)) return;
  const charset = /charset="?([\w-]+)/i.exec(request.headers['content-type'] ?? '')?.[1];
  const text = new TextDecoder(charset).decode(Buffer.concat(bytes));
  request.body = restoreIntegers(request.body, text);
  if (!someValue(request.body, (it) => typeof it === 'bigint')) return;
  // The answer may repeat them, and Express cannot print a bigint.
  response.json = (body: unknown): Response => {
    if (!response.get('content-type')) response.type('json');
    return response.send(stringifyExactly(body));
  };
}

/** Does the same for each JSON parser that the app mounts with `use` or `useBodyParser`. */
export class ExactAdapter extends ExpressAdapter {
  override use(...args: unknown[]): unknown {
    // Nest too knows Express's parsers by their names.
    const isJsonParser = (it: unknown): it is RequestHandler =>
      typeof it === 'function' && it.name === 'jsonParser';
    return super.use(...args.map((it) => (isJsonParser(it) ? restoringIntegers(it) : it)));
  }
}

/** The text that another's parser reads can only be overheard. */
function restoringIntegers(parse: RequestHandler): RequestHandler {
  return (request, response, next) => {
    const bytes: Buffer[] = [];
    const others = request.listenerCount('data');
    const result = parse(request, response, (error?: unknown) => {
      try {
        if (!error && bytes.length > 0) makeBodyExact(request, response, bytes);
      } catch (failure) {
        return next(failure);
      }
      next(error);
    });
    if (request.listenerCount('data') > others && !request.headers['content-encoding']) {
      request.on('data', (chunk: Buffer) => {
        // The parser stops listening at its limit, and the rest is then only drained.
        if (request.listenerCount('data') > others + 1) bytes.push(chunk);
      });
    }
    return result;
  };
}
