import { z } from 'zod';
import { clientCredentials } from './client-credentials.js';
import { SettingsError } from '../../settings/define-settings.js';
import { Tokens, type KafkaTokenProvider } from './tokens.js';

const extensions = z
  .string()
  .transform((list) => list.split(',').map((it) => /^\s*([a-z]+)\s*=\s*(\S.*?)\s*$/i.exec(it)))
  .refine((pairs) => pairs.every(Boolean), 'expected name=value, separated by commas')
  .transform(
    (pairs) => Object.fromEntries(pairs.map((it) => [it?.[1], it?.[2]])) as Record<string, string>,
  );

/** The variables that say how to sign in to Kafka with SASL. */
export const SIGN_IN = {
  KAFKA_SASL_MECHANISM: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer']))
    .optional(),
  KAFKA_SASL_USERNAME: z.string().optional(),
  KAFKA_SASL_PASSWORD: z.string().optional(),
  KAFKA_OAUTH_TOKEN_URL: z
    .url({ protocol: /^https?$/, abort: true })
    .refine((it) => !new URL(it).username, 'expected no credentials in the URL')
    .optional(),
  KAFKA_OAUTH_CLIENT_ID: z.string().optional(),
  KAFKA_OAUTH_CLIENT_SECRET: z.string().optional(),
  KAFKA_OAUTH_SCOPE: z.string().optional(),
  KAFKA_OAUTH_AUDIENCE: z.string().optional(),
  KAFKA_OAUTH_EXTENSIONS: extensions.optional(),
};

type SignIn = z.output<z.ZodObject<typeof SIGN_IN>>;

/** The rules that involve several of those variables, each with whether it is broken. */
export function signInRules(it: SignIn): [broken: unknown, problem: string][] {
  const partly = (...values: unknown[]): boolean => values.some(Boolean) && !values.every(Boolean);
  const { KAFKA_SASL_MECHANISM: mechanism, KAFKA_OAUTH_TOKEN_URL: url } = it;
  if (mechanism !== 'oauthbearer') {
    return [
      [
        partly(mechanism, it.KAFKA_SASL_USERNAME, it.KAFKA_SASL_PASSWORD),
        'KAFKA_SASL_MECHANISM, KAFKA_SASL_USERNAME and KAFKA_SASL_PASSWORD must be set together',
      ],
      [url, 'KAFKA_OAUTH_TOKEN_URL has no effect without KAFKA_SASL_MECHANISM=oauthbearer'],
    ];
  }
  return [
    [
      it.KAFKA_SASL_USERNAME ?? it.KAFKA_SASL_PASSWORD,
      'oauthbearer takes KAFKA_OAUTH_CLIENT_ID and KAFKA_OAUTH_CLIENT_SECRET, not KAFKA_SASL_USERNAME and KAFKA_SASL_PASSWORD',
    ],
    [
      partly(url, it.KAFKA_OAUTH_CLIENT_ID, it.KAFKA_OAUTH_CLIENT_SECRET),
      'KAFKA_OAUTH_TOKEN_URL, KAFKA_OAUTH_CLIENT_ID and KAFKA_OAUTH_CLIENT_SECRET must be set together',
    ],
  ];
}

/** Where OAUTHBEARER's tokens come from: the settings if they name a server, or else the hook. */
export function tokensFor(it: SignIn, hook?: KafkaTokenProvider): Tokens | undefined {
  if (it.KAFKA_SASL_MECHANISM !== 'oauthbearer') return undefined;
  const {
    KAFKA_OAUTH_TOKEN_URL: url,
    KAFKA_OAUTH_SCOPE: scope,
    KAFKA_OAUTH_AUDIENCE: audience,
  } = it;
  const { KAFKA_OAUTH_CLIENT_ID: id = '', KAFKA_OAUTH_CLIENT_SECRET: secret = '' } = it;
  const provider = url ? clientCredentials({ url, id, secret, scope, audience }) : hook;
  if (provider) return new Tokens(provider);
  throw new SettingsError([
    'KAFKA_SASL_MECHANISM=oauthbearer needs KAFKA_OAUTH_TOKEN_URL, or in a service the option kafkaToken',
  ]);
}
