import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { ForbiddenException } from '@nestjs/common';
import type { AuthSettings } from './auth.settings.js';

/**
 * In open mode, reaching the port is the only credential, and every page in the developer's browser
 * can reach it. `Origin` gives such a page away, unless it points its own DNS name at this machine
 * and so looks same-origin; then `Host` does.
 */
export function refuseOtherSites(headers: IncomingHttpHeaders, settings: AuthSettings): void {
  const target = URL.parse(`http://${headers.host ?? ''}`);
  if (!target || !(isLocal(target.hostname) || settings.ALLOWED_HOSTS.includes(target.hostname))) {
    throw new ForbiddenException('With AUTH_MODE=open, this host name must be in ALLOWED_HOSTS');
  }
  const { origin } = headers;
  if (
    origin &&
    URL.parse(origin)?.host !== target.host &&
    !settings.CORS_ORIGINS.includes(origin)
  ) {
    throw new ForbiddenException('With AUTH_MODE=open, this origin must be in CORS_ORIGINS');
  }
}

/** Names that nobody can register: addresses, and single labels such as a Compose service's. */
function isLocal(hostname: string): boolean {
  return isIP(hostname) !== 0 || !hostname.includes('.') || hostname.endsWith('.localhost');
}
