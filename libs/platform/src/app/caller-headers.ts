import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { CORRELATION_ID, isContextValue } from '../observability/context.js';

const PREFIX = 'x-caller-';
const NOT_PASSED_ON = /^((proxy-)?authorization|cookie|connection|(content|sec|x-caller)-.*)$/;

/**
 * What the gateway sends with each part of a client's operation. It cannot know which headers a
 * service's `contextOf` reads, so it offers them all, under names that no service would take for its own.
 */
export function callerHeaders(headers: IncomingHttpHeaders): Record<string, string> {
  const passed: Record<string, string> = { [CORRELATION_ID]: correlationIdOf(headers) };
  for (const [name, value] of Object.entries(headers)) {
    if (typeof value !== 'string' || name === CORRELATION_ID || NOT_PASSED_ON.test(name)) continue;
    passed[PREFIX + name] = value;
  }
  return passed;
}

/**
 * The way back: an operation's headers under the names that its client gave them. Only for
 * `/graphql`. On a forwarded path the prefix is the caller's own, and would get past a proxy's filter.
 */
export function clientHeaders(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const entries = Object.entries(headers);
  const passed = entries
    .filter(([name]) => name.startsWith(PREFIX))
    .map(([name, value]) => [name.slice(PREFIX.length), value] as const)
    .filter(([name]) => !NOT_PASSED_ON.test(name));
  const own = entries.filter(([name]) => !name.startsWith(PREFIX));
  // The gateway's own request names the service as its host.
  return Object.fromEntries([...passed, ...own, ...passed.filter(([name]) => name === 'host')]);
}

/** One that is too long is replaced: no request should fail for how it is to be logged. */
export function correlationIdOf(headers: IncomingHttpHeaders): string {
  const given = headers[CORRELATION_ID];
  return isContextValue(given) ? given : randomUUID();
}
