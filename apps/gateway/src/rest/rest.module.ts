import { Module, type NestModule } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { NextFunction, Request, Response } from 'express';
import { ServiceList } from '../services/service-list.js';
import { ServicesModule } from '../services/services.module.js';
import { Forwarder } from './forwarder.js';
import { Prefixes } from './prefixes.js';

/** Forwards the paths that services list. It checks no token: the service knows what is public. */
@Module({ imports: [ServicesModule], providers: [Forwarder] })
export class RestModule implements NestModule {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly services: ServiceList,
    private readonly forwarder: Forwarder,
  ) {}

  configure(): void {
    const prefixes = new Prefixes(this.services.all);
    this.host.httpAdapter.use((request: Request, response: Response, next: NextFunction) => {
      const service = prefixes.ownerOf(request.originalUrl);
      return service ? this.forwarder.forward(service, request, response) : next();
    });
  }
}
