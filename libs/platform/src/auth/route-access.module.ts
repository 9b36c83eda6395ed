import { Inject, Module, type NestModule, type OnModuleInit, Optional } from '@nestjs/common';
import { ApplicationConfig, ModulesContainer } from '@nestjs/core';
import { Authenticator } from './authenticator.js';
import { checkAccess } from './check-access.js';
import { ScopesGuard } from './scopes.js';

export const CLOSED = Symbol('closed by default');

/** Closes what has neither `@Scopes` nor `@Public`, and stops the boot for what it cannot check. */
@Module({})
export class RouteAccessModule implements NestModule, OnModuleInit {
  constructor(
    @Inject(CLOSED) private readonly closed: boolean,
    private readonly config: ApplicationConfig,
    private readonly modules: ModulesContainer,
    @Optional() private readonly authenticator?: Authenticator,
  ) {}

  /** Nest calls this just before it registers the routes, so the guard runs before the app's own. */
  configure(): void {
    if (!this.closed || !this.authenticator) return;
    this.config.getGlobalGuards().unshift(new ScopesGuard(this.authenticator));
  }

  onModuleInit(): void {
    checkAccess(this.modules, { closed: this.closed, checksTokens: Boolean(this.authenticator) });
  }
}
