import type { INestApplication } from '@nestjs/common';
import { type AppModule } from '../app/create-app.js';
import { type RunningApp } from '../app/start-app.js';
import { type Lifecycle } from '../kafka/transport/inbox-transport.js';
import type { Variables } from '../settings/environment.js';
export declare function startService(module: AppModule): Promise<void>;
export declare function launchService(module: AppModule, variables: Variables): Promise<RunningApp>;
export declare function serve(app: INestApplication, workers: Lifecycle): Promise<void>;
