import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import {
  BadRequestException,
  type ExecutionContext,
  UnsupportedMediaTypeException,
} from '@nestjs/common';
import type { Request } from 'express';
import { clientHeaders } from '../app/caller-headers.js';
import { ALIAS_HEADER, IDEMPOTENCY_KEY } from '../app/idempotency-key.js';
import type { Authenticator } from '../auth/authenticator.js';
import type { Caller } from '../auth/caller.js';
import {
  callerIfAny,
  credentialsOf,
  knownCaller,
  type SocketConnection,
  sourceOf,
} from '../auth/callers.js';
import { execution } from '../execution/execution.js';
import { isFields } from '../util/fields.js';
import type { Identity } from './attempts.js';
import { mutationOf } from './mutation.js';

/** With no comma, since that is how a header arrives that a client has added again for its repeat. */
const VALID_KEY = /^(?!.*,)[ -~]{1,255}$/;

/** Names in a context whose values tell one try from the next, and so must not scope a key. */
const OF_ONE_TRY = /(correlation|request|trace|span)-?id$|^(traceparent|tracestate|baggage|b3)$/;

/** The headers as the client sent them, on a route, behind the gateway or on a socket. */
export function headersOf(context: ExecutionContext): IncomingHttpHeaders {
  const source = sourceOf(context) as Partial<Request> | SocketConnection;
  const headers = 'extra' in source ? credentialsOf(source) : (source.headers ?? {});
  return context.getType() === 'http' ? headers : clientHeaders(headers);
}

/** For a request that has a key. Only digests are stored, so neither key nor input can be read back. */
export async function identify(
  context: ExecutionContext,
  headers: IncomingHttpHeaders,
  authenticator: Authenticator,
): Promise<Identity> {
  // The IETF's draft has it in quotes, and most clients do not.
  const key = String(headers[IDEMPOTENCY_KEY]).replace(/^"(.*)"$/, '$1');
  if (!VALID_KEY.test(key)) {
    throw new BadRequestException(
      'Idempotency-Key must be sent once, as 1 to 255 printable ASCII characters with no comma',
    );
  }
  const { operation, input } =
    context.getType() === 'http' ? ofRoute(context) : ofMutation(context, headers);
  const { user } = sourceOf(context) as { user?: Record<string, unknown> };
  // A route that is open has not looked at the token.
  const caller =
    knownCaller(context) ??
    (authenticator.isSetUp ? await callerIfAny({ headers }, authenticator) : undefined);
  const name = nameOf(caller) ?? user?.id ?? user?.sub ?? user?.userId;
  const tenant = Object.entries(execution.getStore()?.context ?? {}).filter(
    ([header]) => !OF_ONE_TRY.test(header),
  );
  // As a part of the scope, a token that was renewed between two tries would have the request act twice.
  const credentials = name ? null : [headers.authorization, headers['x-api-key'], headers.cookie];
  return {
    id: digest([key, operation, name, Object.fromEntries(tenant)]),
    input: digest([input, credentials]),
    owner: `${context.getClass().name}.${context.getHandler().name}`,
  };
}

function nameOf(caller: Caller | undefined): unknown {
  const { iss, sub, client_id: client, azp } = caller?.claims ?? {};
  if (sub) return [iss, sub];
  return (client ?? azp) ? [iss, null, client ?? azp] : undefined;
}

function ofRoute(context: ExecutionContext): { operation: unknown; input: unknown } {
  const request = context.switchToHttp().getRequest<Request & { hosts?: object }>();
  const { method, params, query, headers, hosts } = request;
  const body: unknown = request.body;
  const hasBody = Number(headers['content-length']) > 0 || headers['transfer-encoding'];
  if (hasBody && (body === undefined || request.is('multipart'))) {
    throw new UnsupportedMediaTypeException(
      'A request with an Idempotency-Key needs a body that the service parses, such as JSON ' +
        'within its size limit. An upload cannot be compared with its repeat',
    );
  }
  const { path } = request.route as { path: unknown };
  return { operation: [method, String(path), hosts], input: [params, query, body] };
}

/** The alias counts, so that one document may have the same mutation twice. */
function ofMutation(
  context: ExecutionContext,
  headers: IncomingHttpHeaders,
): { operation: unknown; input: unknown } {
  const { args, info } = mutationOf(context);
  return { operation: [info.fieldName, headers[ALIAS_HEADER] ?? info.path.key], input: args };
}

function digest(value: unknown): Buffer {
  return createHash('sha256').update(JSON.stringify(value, canonical)).digest();
}

/** The order of an object's keys makes no other input. */
function canonical(_: string, value: unknown): unknown {
  if (typeof value === 'bigint') return { bigint: String(value) };
  if (!isFields(value)) return value;
  if (value instanceof Map || value instanceof Set) return [...value];
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
