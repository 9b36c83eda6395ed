import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import {
  BadRequestException,
  type ExecutionContext,
  HttpException,
  type NestApplicationOptions,
  PayloadTooLargeException,
  type RawBodyRequest,
} from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import { ApplicationConfig } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import express, { type NextFunction, type Request, type Response } from 'express';
import { makeBodyExact } from './exact-integers.js';

/** Nest's own default. */
const MAX_BYTES = 100 * 1024;
const BODY_PARAMETERS = new Set([RouteParamtypes.BODY, RouteParamtypes.RAW_BODY].map(String));

/**
 * Runs Express's parsers for JSON and forms on a copy of the body. Mounted as they are, they use up
 * the stream, and leave nothing for a route that reads it itself or has a parser of its own. Such a
 * route may well take what they cannot, so a body is refused only if the route wants it parsed.
 */
export function parseBodies(
  app: NestExpressApplication,
  { bodyParser, rawBody }: NestApplicationOptions,
): void {
  const refusals = new WeakMap<Request, unknown>();
  const parsers = {
    json: promisify(express.json({ limit: MAX_BYTES, verify: keepRawBody })),
    urlencoded: promisify(
      express.urlencoded({ limit: MAX_BYTES, verify: keepRawBody, extended: true }),
    ),
  };
  app.use(async (request: RawBodyRequest<Request>, response: Response, next: NextFunction) => {
    if (!request.readable) return next();
    const type = request.is(Object.keys(parsers)) as keyof typeof parsers | false | null;
    if (!type) return next();
    try {
      // Middleware that is listening to the stream already would get a copy's bytes twice.
      const source = request.readableFlowing ? request : await copyOf(request, response);
      await parsers[type](source, response);
      const bytes = source.rawBody;
      request.body = source.body as unknown;
      request.rawBody = rawBody ? bytes : undefined;
      if (type === 'json' && bytes) makeBodyExact(request, response, [bytes]);
    } catch (error) {
      refusals.set(request, error);
    }
    next();
  });

  const everyRoute = Boolean(bodyParser ?? rawBody);
  const canActivate = (context: ExecutionContext): boolean => {
    if (context.getType() !== 'http') return true;
    const request = context.switchToHttp().getRequest<Request>();
    const refusal = request.body === undefined && refusals.get(request);
    if (refusal && (everyRoute || takesBody(context))) throw asException(refusal);
    return true;
  };
  app.get(ApplicationConfig).getGlobalGuards().unshift({ canActivate });
}

/** As Nest maps what a parser passes on. */
function asException(cause: unknown): unknown {
  const { status = 500, message } = cause as Error & { status?: number };
  if (cause instanceof HttpException || status >= 500) return cause;
  return cause instanceof SyntaxError
    ? new BadRequestException(message, { cause })
    : new HttpException(message, status, { cause });
}

function keepRawBody(request: RawBodyRequest<object>, _: unknown, bytes: Buffer): void {
  request.rawBody = bytes;
}

function takesBody(context: ExecutionContext): boolean {
  const [type, { name }] = [context.getClass(), context.getHandler()];
  const parameters = (Reflect.getMetadata(ROUTE_ARGS_METADATA, type, name) ?? {}) as object;
  // Nest names a parameter "<kind>:<position>".
  return Object.keys(parameters).some((key) => BODY_PARAMETERS.has(key.split(':')[0] as string));
}

/** As much of a request as a parser needs, with a stream of its own. */
async function copyOf(request: Request, response: Response): Promise<RawBodyRequest<Request>> {
  const tooLong = Number(request.headers['content-length']) > MAX_BYTES;
  const bytes = tooLong ? undefined : await peek(request, response);
  if (!bytes || bytes.length > MAX_BYTES) {
    throw new PayloadTooLargeException(`The body is over the limit of ${MAX_BYTES} bytes`);
  }
  return Object.assign(Readable.from([bytes]), { headers: request.headers }) as unknown as Request;
}

/** Reads to the end or past the limit, and puts the bytes back before the stream can end. */
function peek(request: Request, response: Response): Promise<Buffer> {
  // Node discards an unread body only if nobody has begun to read it.
  response.once('finish', () => request.resume());
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const take = (): boolean => {
      while (request.readableLength > 0) {
        const chunk = request.read() as Buffer;
        chunks.push(chunk);
        size += chunk.length;
      }
      if (!request.complete && size <= MAX_BYTES) return false;
      const bytes = Buffer.concat(chunks);
      request.off('readable', take).unshift(bytes);
      // `fetch` would refuse to send on a stream that says it has been read.
      Object.defineProperty(request, 'readableDidRead', { value: false });
      resolve(bytes);
      return true;
    };
    if (take()) return;
    // With no read under way, the listener would start one later, which ends an empty stream.
    request.read(0);
    request.on('readable', take);
  });
}
