import { type AppOptions, startApp } from '@app/platform/app';
import type { ModuleMetadata } from '@nestjs/common';
import { AppModule } from './app.module.js';
import { type Limits, setLimits } from './limits/limits.js';

/** What `startApp` takes, and what a team may change about the gateway. */
export interface GatewayOptions extends Omit<AppOptions, 'bodyParser'> {
  /** The limits of a GraphQL request that are to differ from their defaults. */
  limits?: Partial<Limits>;
  /** Modules of your own, such as one with a controller. */
  imports?: ModuleMetadata['imports'];
}

/**
 * The whole `main.ts` of the gateway. It serves what `services.json` in the working directory lists.
 *
 * @example
 * await startGateway({ limits: { depth: 12 } });
 */
export function startGateway({
  limits = {},
  imports,
  ...options
}: GatewayOptions = {}): Promise<void> {
  setLimits(limits);
  // Each route parses its own body, within its own limit, or passes it on unread.
  return startApp({ module: AppModule, imports }, { ...options, bodyParser: false });
}
