import type { OnApplicationShutdown } from '@nestjs/common';
import pg from 'pg';
import { type DatabaseSettings } from './database-settings.js';
export interface Statement {
    name?: string;
    text: string;
}
interface PoolOptions {
    purpose: string;
    size: number;
    timeoutMs: number;
    planner?: string[];
}
export declare class StatementPool implements OnApplicationShutdown {
    readonly pool: pg.Pool;
    constructor(settings: DatabaseSettings, options: PoolOptions);
    run<Row extends object>(statement: Statement, values?: unknown[]): Promise<Row[]>;
    close(): Promise<void>;
    onApplicationShutdown(): Promise<void>;
}
export {};
