import { type DynamicModule, type MiddlewareConsumer, type NestModule } from '@nestjs/common';
import { Authenticator } from '../../auth/authenticator.js';
export declare class SubgraphModule implements NestModule {
    private readonly authenticator;
    constructor(authenticator: Authenticator);
    static forRoot(): DynamicModule;
    configure(consumer: MiddlewareConsumer): void;
}
