import type { IncomingHttpHeaders } from 'node:http';
import { ForbiddenException } from '@nestjs/common';
import type { AuthSettings } from './auth.settings.js';
import { otherSite } from './other-site.js';

const REFUSALS = {
  Host: 'With AUTH_MODE=open, this host name must be in ALLOWED_HOSTS',
  Origin: 'With AUTH_MODE=open, this origin must be in CORS_ORIGINS',
};

/** In open mode, reaching the port is the only credential, and every page in the developer's browser can reach it. */
export function refuseOtherSites(headers: IncomingHttpHeaders, settings: AuthSettings): void {
  const header = otherSite(headers, settings.ALLOWED_HOSTS, settings.CORS_ORIGINS);
  if (header) throw new ForbiddenException(REFUSALS[header]);
}
