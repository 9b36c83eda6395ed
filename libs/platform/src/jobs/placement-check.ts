import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { boundMethods } from './decorators.js';

/** Nest looks for handlers in controllers only, and would pass over one in a provider in silence. */
@Injectable()
export class PlacementCheck implements OnModuleInit {
  constructor(private readonly modules: ModulesContainer) {}

  onModuleInit(): void {
    for (const module of this.modules.values()) {
      for (const { metatype } of module.providers.values()) {
        const [method] = metatype ? boundMethods(metatype) : [];
        if (method === undefined) continue;
        throw new Error(
          `${metatype?.name}.${String(method)} is a handler, but its class is among the providers ` +
            `of ${module.name}. Make it a @Controller(), and list it under "controllers".`,
        );
      }
    }
  }
}
