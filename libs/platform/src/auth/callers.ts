import type { IncomingHttpHeaders } from 'node:http';
import { type ExecutionContext, HttpException } from '@nestjs/common';
import type { Authenticator } from './authenticator.js';
import type { Caller } from './caller.js';

/** What graphql-ws knows of a connection. */
export interface SocketConnection {
  readonly connectionParams?: Readonly<Record<string, unknown>>;
  readonly extra: { readonly request: { readonly headers: IncomingHttpHeaders } };
}

type Source = { headers?: IncomingHttpHeaders } | SocketConnection;

/** The verified caller of a request, a socket or a GraphQL operation, so that each is checked once. */
export const callers = new WeakMap<object, Caller>();

const refusals = new WeakMap<object, HttpException>();

/** A browser cannot set a WebSocket's headers, so the token may come in `connection_init`. */
export function credentialsOf({ connectionParams, extra }: SocketConnection): IncomingHttpHeaders {
  const given = connectionParams?.authorization ?? connectionParams?.Authorization;
  const { headers } = extra.request;
  return typeof given === 'string' ? { ...headers, authorization: given } : headers;
}

/** The caller of a request that may not need one. A route that does gets the same verdict. */
export async function callerIfAny(
  request: { headers: IncomingHttpHeaders },
  authenticator: Authenticator,
): Promise<Caller | undefined> {
  try {
    if (!callers.has(request))
      callers.set(request, await authenticator.authenticate(request.headers));
  } catch (error) {
    if (!(error instanceof HttpException)) throw error;
    refusals.set(request, error);
  }
  return callers.get(request);
}

/** Who calls a route or a resolver. It throws as `authenticate` does. */
export async function verifyCaller(
  context: ExecutionContext,
  authenticator: Authenticator,
): Promise<Caller> {
  const known = knownCaller(context);
  if (known) return known;
  const { source, operation } = originOf(context);
  const refusal = refusals.get(source);
  if (refusal) throw refusal;
  const headers = 'extra' in source ? credentialsOf(source) : (source.headers ?? {});
  const caller = await authenticator.authenticate(headers);
  // Not by the socket, which may outlast its token.
  callers.set(operation, caller);
  return caller;
}

/** The same, if the caller has been verified already. */
export function knownCaller(context: ExecutionContext): Caller | undefined {
  const { source, operation } = originOf(context);
  return callers.get(source) ?? callers.get(operation);
}

/** The request or the socket that a route or a resolver is called for. */
export function sourceOf(context: ExecutionContext): object {
  return originOf(context).source;
}

function originOf(context: ExecutionContext): { source: Source; operation: object } {
  if (context.getType<string>() !== 'graphql') {
    const request = context.switchToHttp().getRequest<Source>();
    return { source: request, operation: request };
  }
  // From the end, because a reference resolver gets one argument fewer than the others.
  const operation = context.getArgs().at(-2) as { req?: Source };
  return { source: operation.req ?? {}, operation };
}
