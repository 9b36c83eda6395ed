import { type Type } from '@nestjs/common';
import { MigrationExecutor, type MigrationInterface, type QueryRunner } from 'typeorm';
export type Migrations = Type<MigrationInterface>[];
export declare const LIBRARY_MIGRATIONS: Migrations;
export declare function migrate(url: string, migrations: Migrations): Promise<string[]>;
export declare function withMigrationLock<T>(url: string, migrations: Migrations, work: (executor: MigrationExecutor, runner: QueryRunner) => Promise<T>): Promise<T>;
