import { Inject, Module, type NestModule, type OnModuleInit, Optional } from '@nestjs/common';
import { ApplicationConfig, HttpAdapterHost, ModulesContainer } from '@nestjs/core';
import { DedicatedEnvironment, Environment } from '../settings/environment.js';
import { Authenticator } from './authenticator.js';
import { checkAccess } from './check-access.js';
import { ScopesGuard } from './scopes.js';

export const CLOSED = Symbol('closed by default');
export const OWN_DATA_SOURCE = Symbol('whether the app opens its own data source');

/** Closes what has neither `@Scopes` nor `@Public`, and stops the boot for what it cannot check. */
@Module({})
export class RouteAccessModule implements NestModule, OnModuleInit {
  private isGuest = false;

  constructor(
    @Inject(CLOSED) private readonly closedByDefault: boolean | null,
    @Inject(OWN_DATA_SOURCE) private readonly hasOwnDataSource: boolean,
    private readonly environment: Environment,
    private readonly host: HttpAdapterHost,
    private readonly config: ApplicationConfig,
    private readonly modules: ModulesContainer,
    @Optional() private readonly authenticator?: Authenticator,
  ) {}

  /** Leaves routes to the app's own guards, unless `closedByDefault` says otherwise. */
  leaveToApp(): void {
    this.isGuest = true;
  }

  /** Nest calls this just before it registers the routes, so the guard runs before the app's own. */
  configure(): void {
    if (!this.closed || !this.authenticator) return;
    this.config.getGlobalGuards().unshift(new ScopesGuard(this.authenticator));
  }

  onModuleInit(): void {
    // A script has no callers.
    if (!this.host.httpAdapter) return;
    checkAccess(this.modules, { closed: this.closed, authenticator: this.authenticator });
  }

  /** Of an app that Nest's testing module has made, only the options and the settings tell which kind it is. */
  private get closed(): boolean {
    const isStrict =
      this.environment instanceof DedicatedEnvironment ||
      (!this.hasOwnDataSource && this.authenticator?.isSetUp);
    return this.closedByDefault ?? (!this.isGuest && Boolean(isStrict));
  }
}
