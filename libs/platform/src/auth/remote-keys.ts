import { Logger, ServiceUnavailableException } from '@nestjs/common';
import { createRemoteJWKSet, errors, type JWTVerifyGetKey } from 'jose';
import { settlesWithin } from '../util/promises.js';

const REFRESH_AFTER_MS = 10 * 60_000;
/** Anyone can send a token with an unknown key, so that must not cause a read each time. */
const UNKNOWN_KEY_PAUSE_MS = 30_000;
const FAILURE_PAUSE_MS = 2000;
/** How long a request waits for a refresh when the keys at hand would do. */
const PATIENCE_MS = 1000;
/** The same when they would not. A caller that gives up first would blame this app for the silence. */
const LONGEST_WAIT_MS = 3000;

/**
 * The keys at a JWKS address. While its server fails, the keys last read stay in use until they
 * are `maxAge` old. A failure must not look like a bad token, or clients would sign users out.
 */
export class RemoteKeys {
  private readonly logger = new Logger('Authenticator');
  private readonly keys: ReturnType<typeof createRemoteJWKSet>;
  private readAt = -Infinity;
  /** When the last read failed, unless one has succeeded since. */
  private failedAt?: number;
  private reading?: Promise<void>;

  constructor(
    url: string,
    private readonly maxAge: number,
  ) {
    // jose reads only when told to.
    this.keys = createRemoteJWKSet(new URL(url), {
      cacheMaxAge: Infinity,
      cooldownDuration: Infinity,
    });
  }

  readonly find: JWTVerifyGetKey = async (header, token) => {
    if (this.age > this.maxAge) {
      await this.readOrRefuse();
    } else if (this.age > REFRESH_AFTER_MS) {
      const reading = this.read();
      if (this.failedAt === undefined) await settlesWithin(reading, PATIENCE_MS);
    }
    try {
      return await this.keys(header, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey) || this.age < UNKNOWN_KEY_PAUSE_MS)
        throw error;
      await this.readOrRefuse();
      return this.keys(header, token);
    }
  };

  private get age(): number {
    return Date.now() - this.readAt;
  }

  private async readOrRefuse(): Promise<void> {
    if ((await settlesWithin(this.read(), LONGEST_WAIT_MS)) && this.failedAt === undefined) return;
    throw new ServiceUnavailableException(
      'Tokens cannot be checked at the moment, because the key server is not answering',
    );
  }

  /** One read at a time, and none just after a failure. It never rejects. */
  private async read(): Promise<void> {
    if (this.failedAt !== undefined && Date.now() < this.failedAt + FAILURE_PAUSE_MS) return;
    await (this.reading ??= this.reload().finally(() => (this.reading = undefined)));
  }

  private async reload(): Promise<void> {
    try {
      await this.keys.reload();
      this.readAt = Date.now();
      this.failedAt = undefined;
    } catch (error) {
      this.failedAt = Date.now();
      const outcome =
        this.age > this.maxAge
          ? 'No token can be checked'
          : `Known keys work until ${new Date(this.readAt + this.maxAge).toISOString()}`;
      // fetch says only "fetch failed", and keeps the reason in `cause`.
      const reasons = [error, (error as Error).cause].filter(Boolean).join(': ');
      this.logger.error(`Cannot read the keys at AUTH_JWKS_URL: ${reasons}. ${outcome}`);
    }
  }
}
