import type { KafkaConfig, Mechanism } from 'kafkajs';
import Encoder from 'kafkajs/src/protocol/encoder.js';
import type { KafkaSettings } from '../kafka-settings.js';
import type { Tokens } from '../sign-in/tokens.js';

/**
 * How long before a session's end a connection signs in again. Within kafkajs's own 10 s, a short
 * session would do so for every request, and a broker allows it once a second.
 */
export const RENEW_SESSION_MS = 2000;

/** How a connection signs in, if it does. */
export function saslOf(settings: KafkaSettings): KafkaConfig['sasl'] {
  const tokens = settings.tokens();
  if (tokens) return bearer(tokens, settings.KAFKA_OAUTH_EXTENSIONS);
  return (
    settings.KAFKA_SASL_MECHANISM && {
      // The other mechanisms take the same fields, but are typed one by one.
      mechanism: settings.KAFKA_SASL_MECHANISM as 'plain',
      username: settings.KAFKA_SASL_USERNAME ?? '',
      password: settings.KAFKA_SASL_PASSWORD ?? '',
    }
  );
}

/**
 * OAUTHBEARER (RFC 7628). A broker refuses a token in the body of a successful reply. kafkajs does
 * not read that, so it takes itself for signed in, and then tells only that the connection closed.
 */
function bearer(tokens: Tokens, extensions: Record<string, string> = {}): Mechanism {
  return {
    mechanism: 'oauthbearer',
    authenticationProvider: ({ saslAuthenticate }) => ({
      async authenticate(): Promise<void> {
        const token = await tokens.get();
        const pairs = { auth: `Bearer ${token.value.trim()}`, ...extensions, ...token.extensions };
        const fields = Object.entries(pairs).map(([name, value]) => `${name}=${value}`);
        const message = Buffer.from(['n,,', ...fields, '', ''].join('\x01'));
        try {
          const reply = await saslAuthenticate({
            request: { encode: () => new Encoder().writeBytes(message).buffer },
            // Its first four bytes are its length.
            response: { decode: (bytes) => bytes.subarray(4), parse: String },
          });
          if (reply && isRefusal(reply)) throw new Error(reply);
        } catch (cause) {
          tokens.forget(token);
          throw new Error('Kafka did not accept the token', { cause });
        }
      },
    }),
  };
}

/** RFC 7628 gives a refusal a `status`. MSK answers with other JSON when it accepts. */
function isRefusal(reply: string): boolean {
  return /"status"\s*:/.test(reply);
}
