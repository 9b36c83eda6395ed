import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';

/**
 * The header that shows a request to come from another site's page, if one does. `Origin` gives such
 * a page away, unless it points its own DNS name at this machine and so looks same-origin; then
 * `Host` does.
 */
export function otherSite(
  { host = '', origin }: IncomingHttpHeaders,
  allowedHosts: string[] = [],
  allowedOrigins: string[] = [],
): 'Host' | 'Origin' | undefined {
  const target = URL.parse(`http://${host}`);
  if (!target || !(isLocal(target.hostname) || allowedHosts.includes(target.hostname)))
    return 'Host';
  const isOurs =
    !origin || URL.parse(origin)?.host === target.host || allowedOrigins.includes(origin);
  return isOurs ? undefined : 'Origin';
}

/** Names that nobody can register: addresses, and single labels such as a Compose service's. */
function isLocal(hostname: string): boolean {
  return isIP(hostname) !== 0 || !hostname.includes('.') || hostname.endsWith('.localhost');
}
