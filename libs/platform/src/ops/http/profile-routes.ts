import {
  ConflictException,
  Injectable,
  Logger,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { Session } from 'node:inspector/promises';
import { setTimeout } from 'node:timers/promises';
import { AppIdentity } from '../../app/app-identity.js';
import { type OpsCall, OpsRouter, whileConnected } from './ops-router.js';
import { parse, Requests } from './requests.js';

/** A CPU profile of this process. The inspector session is within it, so no debug port opens. */
@Injectable()
export class ProfileRoutes implements OnModuleInit, OnModuleDestroy {
  private readonly logger = new Logger('Operator');
  private running: AbortController | undefined;

  constructor(
    private readonly router: OpsRouter,
    private readonly identity: AppIdentity,
  ) {}

  onModuleInit(): void {
    this.router.post('profile', (call) => this.profile(call));
  }

  private async profile({ body, caller, response }: OpsCall): Promise<void> {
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
