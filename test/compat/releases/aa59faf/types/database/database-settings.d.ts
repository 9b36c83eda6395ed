import type { PoolConfig } from 'pg';
declare const DatabaseSettings_base: import("../settings/define-settings.js").SettingsClass<{
    DATABASE_URL: string;
    DATABASE_POOL_SIZE: number;
    DATABASE_CONNECT_TIMEOUT: number;
    DATABASE_IDLE_TRANSACTION_TIMEOUT: number;
}>;
export declare class DatabaseSettings extends DatabaseSettings_base {
}
export declare function connectionConfig(settings: DatabaseSettings, purpose: string): PoolConfig;
export {};
