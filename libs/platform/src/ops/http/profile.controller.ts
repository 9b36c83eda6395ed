import { Body, ConflictException, Logger, Post, Res, type OnModuleDestroy } from '@nestjs/common';
import type { Response } from 'express';
import { Session } from 'node:inspector/promises';
import { setTimeout } from 'node:timers/promises';
import { AppIdentity } from '../../app/app-identity.js';
import type { Caller } from '../../auth/caller.js';
import { CurrentCaller } from '../../auth/scopes.js';
import { OpsRoutes, whileConnected } from './ops-routes.js';
import { parse, Requests } from './requests.js';

/** A CPU profile of this process. The inspector session is within it, so no debug port opens. */
@OpsRoutes()
export class ProfileController implements OnModuleDestroy {
  private readonly logger = new Logger('Operator');
  private running: AbortController | undefined;

  constructor(private readonly identity: AppIdentity) {}

  @Post('profile')
  async profile(
    @Body() body: unknown,
    @CurrentCaller() { subject: caller }: Caller,
    @Res() response: Response,
  ): Promise<void> {
    const { seconds } = parse(Requests.profile, body);
    if (this.running) throw new ConflictException('This instance is being profiled already');
    this.running = new AbortController();
    const signal = AbortSignal.any([whileConnected(response), this.running.signal]);
    this.logger.warn('Operator action: profile', { caller, seconds });
    const session = new Session();
    try {
      session.connect();
      await session.post('Profiler.enable');
      await session.post('Profiler.start');
      // Cut short, it still answers with what it has.
      await setTimeout(seconds * 1000, undefined, { signal }).catch(() => undefined);
      const { profile } = await session.post('Profiler.stop');
      response.status(200).json({ instance: this.identity.instanceId, profile });
    } finally {
      session.disconnect();
      this.running = undefined;
    }
  }

  onModuleDestroy(): void {
    this.running?.abort();
  }
}
