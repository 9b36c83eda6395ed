import { z } from 'zod';
import { PROVIDER_MS, type KafkaTokenProvider } from './tokens.js';

export interface ClientCredentials {
  url: string;
  id: string;
  secret: string;
  scope?: string;
  audience?: string;
}

const Answer = z
  .object({
    access_token: z.string(),
    // Some servers send it as text.
    expires_in: z.coerce.number(),
    error: z.string().nullable(),
    error_description: z.string().nullable(),
  })
  .partial();

/**
 * OAuth's client credentials grant (RFC 6749, section 4.4). oauth4webapi would refuse a good token
 * for a missing `token_type` or an `expires_in` of null.
 */
export function clientCredentials(client: ClientCredentials): KafkaTokenProvider {
  const { url, id, secret, scope, audience } = client;
  const basic = btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`);
  const form = {
    grant_type: 'client_credentials',
    ...(scope && { scope }),
    ...(audience && { audience }),
  };

  return async () => {
    const askedAt = Date.now();
    const response = await fetch(url, {
      method: 'POST',
      headers: { authorization: `Basic ${basic}`, accept: 'application/json' },
      body: new URLSearchParams(form),
      redirect: 'manual',
      signal: AbortSignal.timeout(PROVIDER_MS),
    }).catch((cause: unknown) => {
      throw new Error('KAFKA_OAUTH_TOKEN_URL is out of reach', { cause });
    });
    const answer = Answer.safeParse(await response.json().catch(() => undefined)).data ?? {};
    const { access_token: value, expires_in: seconds, error, error_description } = answer;
    if (!response.ok || !value) {
      const reason = [error ?? 'no access_token', error_description].filter(Boolean).join(': ');
      throw new Error(`KAFKA_OAUTH_TOKEN_URL answered ${response.status}, with ${reason}`);
    }
    return { value, expiresAt: seconds ? new Date(askedAt + seconds * 1000) : undefined };
  };
}
