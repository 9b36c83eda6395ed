import { type OnApplicationShutdown } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { DatabaseSettings } from './database-settings.js';
import { LibraryPool } from './library-pool.js';
export interface Listener {
    onMessage: (payload: string) => void;
    onConnect?: () => void;
}
export declare class Notifications implements OnApplicationShutdown {
    private readonly settings;
    private readonly pool;
    private readonly logger;
    private readonly loop;
    private readonly listeners;
    private readonly connected;
    private client;
    constructor(settings: DatabaseSettings, pool: LibraryPool);
    listen(channel: string, listener: Listener): void;
    notify(tx: EntityManager, channel: string, payload: string): Promise<void>;
    broadcast(channel: string, values: string[]): Promise<void>;
    onApplicationShutdown(): Promise<void>;
    private step;
    private connect;
    private deliver;
    private disconnect;
}
