import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Request } from 'express';

/** These are about one connection (RFC 9110, section 7.6.1). The gateway has answered `Expect`. */
const HOP_BY_HOP = [
  'connection',
  'expect',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
];

/** The headers of a request or an answer that a proxy passes on. */
export function endToEnd(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
  const named = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  const dropped = new Set([...HOP_BY_HOP, ...named]);
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !dropped.has(name)));
}

/** What a service is sent: the caller's headers, and where the request came from. */
export function headersFor({ headers, socket, protocol }: Request): OutgoingHttpHeaders {
  const { host, 'content-length': length, 'transfer-encoding': chunked } = headers;
  return {
    'x-forwarded-proto': protocol,
    ...(host && { 'x-forwarded-host': host }),
    ...endToEnd(headers),
    // Whatever `Connection` names: the service would read a body with no framing as a new request.
    ...(length && { 'content-length': length }),
    ...(chunked && { 'transfer-encoding': chunked }),
    ...(host && { host }),
    'x-forwarded-for': [headers['x-forwarded-for'], socket.remoteAddress]
      .filter(Boolean)
      .join(', '),
  };
}
