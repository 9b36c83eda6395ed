import {
  type INestApplication,
  Module,
  type NestModule,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { placeModule } from '../app/hook-order.js';
import { Handlers } from '../jobs/handlers.js';
import { Inbox } from '../kafka/inbox/inbox.js';
import { InboxTransport } from '../kafka/transport/inbox-transport.js';
import { transportsOf } from '../kafka/transport/other-transports.js';
import { Health } from '../observability/health.js';
import { StepRoutes } from '../process/step-routes.js';
import { DedicatedEnvironment, Environment } from '../settings/environment.js';
import { type Lifecycle, Workers } from './workers.js';

/** How handlers are called. */
export interface AttachOptions {
  /**
   * Whether global guards, pipes, interceptors and filters apply to job and message handlers too.
   * Default false, as in Nest's hybrid apps: most are written for HTTP, and would fail every job.
   */
  inheritAppConfig?: boolean;
}

export const NEEDS_HTTP_APP =
  'A service needs an app from NestFactory.create(). Give that to "await attachService(app)", add ' +
  'any other transport with app.connectMicroservice(), and call app.init() if it is to open no port.';

const NOT_ATTACHED =
  'This app imports ServiceModule, but would run no jobs and read no messages. In main.ts, add ' +
  '"await attachService(app);" before app.listen(). It comes from @app/platform/service.';

/** Starts the workers after all of the app's modules, and stops them before any. */
@Module({ providers: [Workers] })
export class WorkersModule
  implements NestModule, OnModuleInit, OnApplicationBootstrap, OnModuleDestroy
{
  private attached?: { app: INestApplication; options: AttachOptions; workers: Lifecycle };
  private hasRoutes = false;
  private hasBooted = false;

  constructor(
    private readonly modules: ModulesContainer,
    private readonly environment: Environment,
    private readonly health: Health,
    private readonly workers: Workers,
  ) {
    placeModule(modules, WorkersModule, 'before the root');
  }

  attach(app: INestApplication, options: AttachOptions, workers: Lifecycle = this.workers): void {
    if (this.hasBooted) throw new Error('Call attachService() before app.listen() and app.init()');
    if (this.attached) throw new Error('The service is attached already. Remove this second call.');
    this.attached = { app, options, workers };
  }

  /** Nest calls this only in an HTTP app, and before any other hook. */
  configure(): void {
    if (this.isForgotten()) throw new Error(NOT_ATTACHED);
    this.hasRoutes = true;
  }

  /** An application context has no transport either, and is a script. */
  onModuleInit(): void {
    if (this.isForgotten() && transportsOf(this.modules).length > 0)
      throw new Error(NEEDS_HTTP_APP);
    // On Nest 11, a microservice with `deferInitialization` runs the hooks before the routes exist.
    if (this.attached && !this.hasRoutes) {
      throw new Error('Call "await app.init()" before app.startAllMicroservices().');
    }
  }

  async onApplicationBootstrap(): Promise<void> {
    // Nest 11 calls the hooks again for a microservice whose initialisation is deferred.
    if (this.hasBooted) return;
    this.hasBooted = true;
    if (!this.attached) return;
    const { app, options, workers } = this.attached;
    const transport = new InboxTransport(app.get(Handlers), app.get(Inbox), app.get(StepRoutes));
    transport.connect(app, options.inheritAppConfig);
    await workers.start();
  }

  async onModuleDestroy(): Promise<void> {
    this.health.register('process', { critical: true, check: () => 'shutting down' });
    await this.attached?.workers.stop();
  }

  /** `waybill run` and Nest's own testing module make an app that is meant to run no jobs. */
  private isForgotten(): boolean {
    if (this.attached || this.environment instanceof DedicatedEnvironment) return false;
    return ![...this.modules.values()].some(({ name }) => name === 'RootTestModule');
  }
}
