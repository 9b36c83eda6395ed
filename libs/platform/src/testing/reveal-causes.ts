import type { INestApplication } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { CHECKS_CALLERS, GRAPHQL_OPTIONS } from '../auth/check-access.js';

// Not GraphQL's own types, since an app need not have its packages.
interface Shown {
  message: string;
  extensions?: { code?: unknown };
}

interface Options {
  [CHECKS_CALLERS]?: boolean;
  formatError: (formatted: Shown, error: unknown) => Shown;
}

const isInternal = ({ extensions }: Shown): boolean => extensions?.code === 'INTERNAL_SERVER_ERROR';

/**
 * A client is not told why a resolver failed, but a test has no log to look it up in. Each cause
 * is also added to the list that this returns.
 */
export function revealCauses(app: INestApplication): string[] {
  const causes: string[] = [];
  for (const module of app.get(ModulesContainer).values()) {
    const options = module.providers.get(GRAPHQL_OPTIONS)?.instance as Options | undefined;
    if (!options?.[CHECKS_CALLERS]) continue;
    const { formatError } = options;
    options.formatError = (formatted, error) => {
      const shown = formatError(formatted, error);
      if (!isInternal(shown)) return shown;
      causes.push(formatted.message);
      return { ...shown, message: `${shown.message}: ${formatted.message}` };
    };
  }
  return causes;
}

/** A gateway hides them again. So its reply gets the causes that the services have met meanwhile. */
export async function withCauses<Reply extends { errors?: Shown[] }>(
  services: { name?: string; causes: string[] }[],
  ask: () => Promise<Reply>,
): Promise<Reply> {
  const known = services.map(({ causes }) => causes.length);
  const reply = await ask();
  const met = services.flatMap(({ name, causes }, index) =>
    causes.slice(known[index]).map((it) => `${name}: ${it}`),
  );
  const text = [...new Set(met)].join('; ');
  for (const error of reply.errors ?? [])
    if (text && isInternal(error)) error.message += `: ${text}`;
  return reply;
}
