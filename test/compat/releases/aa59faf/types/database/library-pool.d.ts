import { DatabaseSettings } from './database-settings.js';
import { StatementPool } from './statement-pool.js';
export declare const LIBRARY_STATEMENT_TIMEOUT_MS = 15000;
export declare class LibraryPool extends StatementPool {
    constructor(settings: DatabaseSettings);
}
