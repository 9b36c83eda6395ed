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

/** A client is not told why a resolver failed, but a test has no log to look it up in. */
export function revealCauses(app: INestApplication): void {
  for (const module of app.get(ModulesContainer).values()) {
    const options = module.providers.get(GRAPHQL_OPTIONS)?.instance as Options | undefined;
    if (!options?.[CHECKS_CALLERS]) continue;
    const { formatError } = options;
    options.formatError = (formatted, error) => {
      const shown = formatError(formatted, error);
      if (shown.extensions?.code !== 'INTERNAL_SERVER_ERROR') return shown;
      return { ...shown, message: `${shown.message}: ${formatted.message}` };
    };
  }
}
