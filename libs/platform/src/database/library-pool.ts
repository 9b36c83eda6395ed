import { Injectable } from '@nestjs/common';
import { Database } from './database.js';
import { StatementPool } from './statement-pool.js';

export const LIBRARY_STATEMENT_TIMEOUT_MS = 15_000;

/** Apart from the service's pool, so that busy handlers cannot keep jobs from being recorded. */
@Injectable()
export class LibraryPool extends StatementPool {
  constructor(database: Database) {
    super(database, { purpose: 'library', size: 6, timeoutMs: LIBRARY_STATEMENT_TIMEOUT_MS });
  }
}
