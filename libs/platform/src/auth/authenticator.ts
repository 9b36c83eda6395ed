import { createSecretKey } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { ForbiddenException, Injectable, UnauthorizedException } from '@nestjs/common';
import type { JWTVerifyGetKey } from 'jose';
import { AuthSettings, HOW_TO_SET_UP } from './auth.settings.js';
import { type Caller, callerFromClaims, OPEN_CALLER } from './caller.js';
import { objectionTo } from './claims.js';
import { otherSite } from './other-site.js';

const CLOCK_TOLERANCE_SECONDS = 5;
const SECRET_ALGORITHMS = ['HS256', 'HS384', 'HS512'];
const SITE_REFUSALS = {
  Host: 'With AUTH_MODE=open, this host name must be in ALLOWED_HOSTS',
  Origin: 'With AUTH_MODE=open, this origin must be in CORS_ORIGINS',
};

/** The one place that decides who a request is from, for HTTP and WebSocket alike. */
@Injectable()
export class Authenticator {
  private getKey: Promise<JWTVerifyGetKey> | undefined;

  constructor(private readonly settings: AuthSettings) {}

  /** Whether the settings say how callers are checked. Until they do, all are refused. */
  get isSetUp(): boolean {
    return this.settings.isSetUp;
  }

  /** Throws one of Nest's HTTP exceptions (401, 403 or 503) unless the request may come in. */
  async authenticate(headers: IncomingHttpHeaders): Promise<Caller> {
    if (!this.isSetUp) throw new ForbiddenException(`No caller can be checked: ${HOW_TO_SET_UP}`);
    this.checkSite(headers);
    if (this.settings.AUTH_MODE === 'open') return OPEN_CALLER;
    const token = /^Bearer +([\w.-]+)$/i.exec(headers.authorization ?? '')?.[1];
    if (!token) throw new UnauthorizedException('Send a token as "Authorization: Bearer <token>"');
    // Not before a token comes, since Jest cannot load a package that is only an ES module.
    const { errors, jwtVerify } = await import('jose');
    const getKey = await (this.getKey ??= this.keySource());
    try {
      const { payload } = await jwtVerify(token, getKey, {
        algorithms: this.settings.AUTH_SECRET ? SECRET_ALGORITHMS : undefined,
        requiredClaims: ['exp'],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      });
      const objection = objectionTo(payload, this.settings);
      if (objection) throw new UnauthorizedException(`The token was refused: ${objection}`);
      return callerFromClaims(payload, this.settings);
    } catch (error) {
      if (error instanceof errors.JWTExpired)
        throw new UnauthorizedException('The token has expired');
      if (!(error instanceof errors.JOSEError)) throw error;
      throw new UnauthorizedException(`The token was refused: ${error.message}`);
    }
  }

  /**
   * The part of `authenticate` that needs no token. In open mode, reaching the port is the only
   * credential, and every page in the developer's browser can reach it.
   */
  checkSite(headers: IncomingHttpHeaders): void {
    const { AUTH_MODE, ALLOWED_HOSTS, CORS_ORIGINS } = this.settings;
    const header = AUTH_MODE === 'open' && otherSite(headers, ALLOWED_HOSTS, CORS_ORIGINS);
    if (header) throw new ForbiddenException(SITE_REFUSALS[header]);
  }

  private async keySource(): Promise<JWTVerifyGetKey> {
    const { AUTH_SECRET = '', AUTH_JWKS_URL, AUTH_JWKS_MAX_AGE } = this.settings;
    const secret = createSecretKey(AUTH_SECRET, 'utf8');
    if (!AUTH_JWKS_URL) return () => secret;
    const { RemoteKeys } = await import('./remote-keys.js');
    return new RemoteKeys(AUTH_JWKS_URL, AUTH_JWKS_MAX_AGE).find;
  }
}
