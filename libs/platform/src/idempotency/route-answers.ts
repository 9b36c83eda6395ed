import type { OutgoingHttpHeaders } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import type { Response } from 'express';
import { type Attempt, isFailure, MAX_ANSWER_BYTES, tooLarge } from './attempts.js';

/** These belong to one response. A cookie is a credential, which the table should not hold. */
const NOT_KEPT = /^(connection|content-length|date|keep-alive|set-cookie|transfer-encoding)$/;

/** How long after its handler a response that has lost its client may still be ended. */
const LAST_WORD_MS = 5000;

interface Kept {
  status: number;
  headers: OutgoingHttpHeaders;
  base64: string;
}

type Write = (...args: unknown[]) => unknown;

/**
 * Ends the attempt with the response as it is sent, after the app's serializers and filters, and
 * holds the end back until that is stored. Call the result when the handler has returned or thrown.
 */
export function keepResponse(response: Response, attempt: Attempt): (threw: boolean) => void {
  const before = response.getHeaders();
  const [writeHead, write, end] = [
    response.writeHead.bind(response) as Write,
    response.write.bind(response) as Write,
    response.end.bind(response) as Write,
  ];
  const closed = new Promise((resolve) => response.once('close', resolve));
  const chunks: Buffer[] = [];
  let bytes = 0;
  let headers: OutgoingHttpHeaders | undefined;
  let hasThrown = false;
  let ended: Promise<void> | undefined;

  const collect = ([chunk, encoding]: unknown[]): void => {
    // Before middleware that compresses has added its own.
    headers ??= changedHeaders(response.getHeaders(), before);
    if (bytes > MAX_ANSWER_BYTES || !chunk || typeof chunk === 'function') return;
    const charset = typeof encoding === 'string' ? (encoding as BufferEncoding) : undefined;
    const copy = Buffer.from(chunk as string, charset);
    bytes += copy.length;
    chunks.push(copy);
  };
  const encode = (): string => {
    if (bytes > MAX_ANSWER_BYTES) throw tooLarge();
    const base64 = Buffer.concat(chunks).toString('base64');
    return JSON.stringify({ status: response.statusCode, headers, base64 });
  };

  response.writeHead = ((...args: unknown[]) => {
    headers ??= changedHeaders({ ...response.getHeaders(), ...givenHeaders(args.at(-1)) }, before);
    return writeHead(...args);
  }) as Response['writeHead'];
  response.write = ((...args: unknown[]) => {
    if (!ended) collect(args);
    return write(...args);
  }) as Response['write'];
  response.end = ((...args: unknown[]) => {
    if (ended) return response;
    collect(args);
    const { statusCode: status, headersSent: wasBegun } = response;
    // So that nothing takes the response for one that is still to be sent.
    if (!wasBegun) response.writeHead(status);
    const isRefusal = hasThrown || status >= 400;
    const hasFailed = isFailure(status) || (hasThrown && wasBegun);
    ended = attempt.end(hasFailed ? 'failure' : isRefusal ? 'refusal' : 'success', encode);
    ended.then(() => end(...args)).catch((error: Error) => response.destroy(error));
    return response;
  }) as Response['end'];

  return (threw) => {
    hasThrown = threw;
    // A stream that has lost its client is never ended.
    const giveUp = (): void => void (ended ??= attempt.end(threw ? 'failure' : 'success'));
    const wait = (): unknown => ended ?? setTimeout(giveUp, LAST_WORD_MS).unref();
    if (response.destroyed) wait();
    else void closed.then(wait);
  };
}

export function replayResponse(response: Response, answer: string): void {
  const { status, headers, base64 } = JSON.parse(answer) as Kept;
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value as string);
  response.status(status).setHeader('Idempotent-Replayed', 'true');
  response.end(Buffer.from(base64, 'base64'));
}

/** Middleware sets the others again for the repeat, such as those of CORS and the correlation id. */
function changedHeaders(
  now: OutgoingHttpHeaders,
  before: OutgoingHttpHeaders,
): OutgoingHttpHeaders {
  const changed = Object.entries(now).filter(
    ([name, value]) => !NOT_KEPT.test(name) && !isDeepStrictEqual(value, before[name]),
  );
  return Object.fromEntries(changed);
}

/** The last argument of `writeHead` may be headers: by name, or as names and values in turn. */
function givenHeaders(given: unknown): OutgoingHttpHeaders {
  if (typeof given !== 'object' || !given) return {};
  const flat: unknown[] = Array.isArray(given) ? given : Object.entries(given).flat();
  const headers: OutgoingHttpHeaders = {};
  for (let at = 0; at < flat.length; at += 2) {
    headers[String(flat[at]).toLowerCase()] = flat[at + 1] as string;
  }
  return headers;
}
