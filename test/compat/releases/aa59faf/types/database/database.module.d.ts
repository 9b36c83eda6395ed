import { type DynamicModule, type OnModuleInit, type Type } from '@nestjs/common';
import { Health } from '../observability/health.js';
import { LibraryPool } from './library-pool.js';
import { type Migrations } from './migrate.js';
export interface DatabaseOptions {
    entities?: Type[];
    migrations?: Migrations;
}
export declare class DatabaseModule implements OnModuleInit {
    private readonly health;
    private readonly pool;
    constructor(health: Health, pool: LibraryPool);
    static forRoot({ entities, migrations }: DatabaseOptions): DynamicModule;
    onModuleInit(): void;
}
