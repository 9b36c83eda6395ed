import { type DynamicModule, type Type } from '@nestjs/common';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { type Variables } from '../settings/environment.js';
export type AppModule = Type | DynamicModule;
export declare function createApp(module: AppModule, variables: Variables): Promise<NestExpressApplication>;
