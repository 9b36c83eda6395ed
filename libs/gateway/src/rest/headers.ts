import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders } from 'node:http';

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

/** Whatever `Connection` names. A service would read a body with no framing as a new request. */
const ALWAYS_SENT = /^(content-length|transfer-encoding|host|x-forwarded-.*)$/;

/** What a service is sent: the caller's headers, and where the request came from. */
export function headersFor({ headers }: IncomingMessage): OutgoingHttpHeaders {
  const kept = Object.entries(headers).filter(([name]) => ALWAYS_SENT.test(name));
  return { ...endToEnd(headers), ...Object.fromEntries(kept) };
}
