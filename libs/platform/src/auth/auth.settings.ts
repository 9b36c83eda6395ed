import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { defineSettings, duration } from '../settings/index.js';

const commaSeparated = z
  .string()
  .default('')
  .transform((text) => text.split(/[\s,]+/).filter(Boolean));

const origin = z
  .string()
  .refine(
    (text) => URL.parse(text)?.origin === text,
    'expected origins such as https://app.example.com, with no path',
  );

/** How callers are checked: by a token, or with `AUTH_MODE=open` not at all. */
@Injectable()
export class AuthSettings extends defineSettings(
  {
    AUTH_MODE: z.enum(['jwt', 'open']).default('jwt'),
    AUTH_JWKS_URL: z.url({ protocol: /^https?$/ }).optional(),
    AUTH_JWKS_MAX_AGE: duration('24h'),
    AUTH_SECRET: z.string().min(32).optional(),
    AUTH_ISSUER: z.string().optional(),
    AUTH_AUDIENCE: z.string().optional(),
    CORS_ORIGINS: commaSeparated.pipe(z.array(origin)),
    ALLOWED_HOSTS: commaSeparated,
  },
  (values) => {
    const keySources = [values.AUTH_JWKS_URL, values.AUTH_SECRET].filter(Boolean).length;
    if (values.AUTH_MODE === 'open') {
      return keySources === 0
        ? []
        : [
            'AUTH_MODE=open checks no token: set AUTH_MODE=jwt, or unset AUTH_JWKS_URL and AUTH_SECRET',
          ];
    }
    if (keySources === 0) {
      return [
        'set AUTH_JWKS_URL or AUTH_SECRET to check tokens, or AUTH_MODE=open to let everyone in',
      ];
    }
    return [
      ...(keySources > 1 ? ['set AUTH_JWKS_URL or AUTH_SECRET, not both'] : []),
      ...(['AUTH_ISSUER', 'AUTH_AUDIENCE'] as const)
        .filter((name) => !values[name])
        .map((name) => `${name} is required to check tokens`),
    ];
  },
) {}
