import { type MiddlewareConsumer, Module, type NestModule } from '@nestjs/common';
import express from 'express';
import { ServicesModule } from '../services/services.module.js';
import { ConsoleApiController } from './console-api.controller.js';
import { ConsolePageController } from './console-page.controller.js';
import { LongRequests } from './long-requests.js';

@Module({
  imports: [ServicesModule],
  controllers: [ConsolePageController, ConsoleApiController],
  providers: [LongRequests],
})
export class ConsoleModule implements NestModule {
  configure(consumer: MiddlewareConsumer): void {
    consumer.apply(express.json({ limit: '32kb' })).forRoutes(ConsoleApiController);
  }
}
