import { ForbiddenException } from '@nestjs/common';
import type { JWTPayload } from 'jose';

/** Who sent a request. */
export interface Caller {
  /** The token's `sub`; "anonymous" in open mode. */
  readonly subject: string;
  /** All that the token says. Empty in open mode. */
  readonly claims: JWTPayload;
  /** Whether the token grants this scope. In open mode a caller has them all. */
  hasScope(scope: string): boolean;
}

export const OPEN_CALLER: Caller = { subject: 'anonymous', claims: {}, hasScope: () => true };

export const NOBODY: Caller = { subject: 'anonymous', claims: {}, hasScope: () => false };

export function callerFromClaims(claims: JWTPayload): Caller {
  // RFC 9068 says `scope`, separated by spaces. Okta and Entra ID say `scp`, some as a list.
  const granted = claims.scope ?? claims.scp;
  const scopes = new Set<unknown>(
    Array.isArray(granted) ? granted : typeof granted === 'string' ? granted.split(' ') : [],
  );
  return { subject: claims.sub ?? 'unknown', claims, hasScope: (scope) => scopes.has(scope) };
}

export function requireScopes(caller: Caller, scopes: readonly string[]): void {
  const missing = scopes.find((scope) => !caller.hasScope(scope));
  if (missing !== undefined) throw new ForbiddenException(`The token lacks the scope "${missing}"`);
}
