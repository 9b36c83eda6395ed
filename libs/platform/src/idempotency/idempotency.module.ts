import { Global, Module, type NestModule } from '@nestjs/common';
import { ApplicationConfig, ModulesContainer } from '@nestjs/core';
import { AuthModule } from '../auth/auth.module.js';
import { ServiceDataSource } from '../database/database.js';
import { stampCommits } from '../database/internals/stamp-commits.js';
import { Upkeep } from '../jobs/upkeep/upkeep.js';
import { Loop } from '../util/loop.js';
import { Attempts } from './attempts.js';
import { checkPlaces } from './check-places.js';
import { IdempotencySettings } from './idempotency-settings.js';
import { IdempotencyInterceptor } from './idempotency.interceptor.js';
import { RunningKeys } from './running-keys.js';
import { StoredRequests } from './stored-requests.js';

const SWEEP_MS = 60_000;
/** For the answers of a release that still used the decorator. */
const UNUSED_SWEEP_MS = 3_600_000;

/** Serves `@Idempotent()`. In an app that has none, it stands in the way of no request and no query. */
@Global()
@Module({
  imports: [AuthModule],
  providers: [IdempotencySettings, StoredRequests, RunningKeys, Attempts, IdempotencyInterceptor],
  exports: [Attempts],
})
export class IdempotencyModule implements NestModule {
  private isUsed = false;

  constructor(
    private readonly modules: ModulesContainer,
    private readonly config: ApplicationConfig,
    private readonly dataSource: ServiceDataSource,
    private readonly interceptor: IdempotencyInterceptor,
    stored: StoredRequests,
    upkeep: Upkeep,
  ) {
    const pause = (): number => (this.isUsed ? SWEEP_MS : UNUSED_SWEEP_MS);
    upkeep.add(new Loop('Idempotent', async () => ((await stored.expire()) ? 0 : pause())));
  }

  /** Nest calls this just before it registers routes and resolvers, when the app has added its own. */
  configure(): void {
    this.isUsed = checkPlaces(this.modules);
    if (!this.isUsed) return;
    stampCommits(this.dataSource);
    this.config.getGlobalInterceptors().unshift(this.interceptor);
  }
}
