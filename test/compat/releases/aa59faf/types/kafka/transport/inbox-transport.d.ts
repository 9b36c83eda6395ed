import { Server, type CustomTransportStrategy } from '@nestjs/microservices';
import type { Handlers } from '../../jobs/handlers.js';
import type { Inbox } from '../inbox/inbox.js';
export interface Lifecycle {
    start(): void;
    stop(): Promise<void>;
}
export declare class InboxTransport extends Server implements CustomTransportStrategy {
    private readonly handlers;
    private readonly inbox;
    private readonly workers;
    propagatesEventHandlerErrors: boolean;
    constructor(handlers: Handlers, inbox: Inbox, workers: Lifecycle);
    listen(callback: (error?: unknown) => void): void;
    close(): Promise<void>;
    on(): never;
    unwrap(): never;
    private register;
}
