import type { ApolloFederationDriverConfig } from '@nestjs/apollo';
import type { INestApplication } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { GRAPHQL_MODULE_OPTIONS } from '@nestjs/graphql';
import { formatError, INTERNAL } from '../graphql/server/format-error.js';

/** A client is not told why a resolver failed, but a test has no log to look it up in. */
export function revealCauses(app: INestApplication): void {
  for (const module of app.get(ModulesContainer).values()) {
    const provider = module.providers.get(GRAPHQL_MODULE_OPTIONS);
    if (!provider) continue;
    (provider.instance as ApolloFederationDriverConfig).formatError = (formatted, error) => {
      const shown = formatError(formatted, error);
      if (shown.extensions?.code !== INTERNAL) return shown;
      return { ...shown, message: `${shown.message}: ${formatted.message}` };
    };
  }
}
