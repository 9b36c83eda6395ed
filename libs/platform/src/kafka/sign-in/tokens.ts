import { describeError } from '../../util/errors.js';
import { settlesWithin } from '../../util/promises.js';

/** Well within the time that a broker has to answer, so that the error names the provider. */
export const PROVIDER_MS = 5000;
/** Every connection retries by itself, and together they must not flood the provider. */
const REST_MS = 2000;
/** A session opened with less left would be due for renewal at once. */
const LAST_USE_MS = 4000;
const UNKNOWN_LIFE_MS = 60_000;

/** What a client shows a broker to sign in with OAUTHBEARER. */
export interface KafkaToken {
  /** The token itself, without "Bearer". */
  value: string;
  /** The token is reused for the first half of its life. Without this, for 30 seconds. */
  expiresAt?: Date;
  /** SASL extensions, which some brokers ask for beside the token. */
  extensions?: Record<string, string>;
}

/** Gets a new token. One call serves all of an instance's connections. */
export type KafkaTokenProvider = () => Promise<KafkaToken>;

/** Keeps the current token, and asks the provider for the next in good time. */
export class Tokens {
  private current: { token: KafkaToken; renewAt: number; endsAt: number } | undefined;
  private asking: { answer: Promise<KafkaToken>; until: number } | undefined;

  constructor(private readonly provider: KafkaTokenProvider) {}

  /** While the provider fails, a token that is due for renewal serves until it expires. */
  async get(): Promise<KafkaToken> {
    const { current } = this;
    if (current && Date.now() < current.renewAt) return current.token;
    try {
      return await this.askSparingly();
    } catch (error) {
      if (current && Date.now() < current.endsAt) return current.token;
      throw new Error(`Cannot get a token for Kafka: ${describeError(error)}`);
    }
  }

  /** For a token that a broker has refused, as after a change of the keys that sign them. */
  forget(token: KafkaToken): void {
    if (this.current?.token === token) this.current = undefined;
  }

  private askSparingly(): Promise<KafkaToken> {
    if (this.asking && Date.now() < this.asking.until) return this.asking.answer;
    const asking = { answer: this.ask(), until: Infinity };
    const rest = (): number => (asking.until = Date.now() + REST_MS);
    asking.answer.then(rest, rest);
    this.asking = asking;
    return asking.answer;
  }

  private async ask(): Promise<KafkaToken> {
    const askedAt = Date.now();
    const answer = Promise.resolve(this.provider());
    if (!(await settlesWithin(answer, PROVIDER_MS))) {
      throw new Error(`its provider did not answer within ${PROVIDER_MS / 1000}s`);
    }
    const token = await answer;
    if (typeof token?.value !== 'string' || !token.value.trim()) {
      throw new Error('its provider must resolve with { value: "the token" }');
    }
    const endsAt = Number(token.expiresAt ?? askedAt + UNKNOWN_LIFE_MS);
    this.current = {
      token,
      renewAt: Math.min((askedAt + endsAt) / 2, endsAt - LAST_USE_MS),
      endsAt,
    };
    return token;
  }
}
