import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { StatementPool } from '../database/statement-pool.js';

// A backlog builds up faster than its statistics, which would then favour reading it all.
const PLANNER = { enable_seqscan: 'off', enable_bitmapscan: 'off', jit: 'off' };

/** Connections for looking at jobs: it works when the other pools are full, and never fills them. */
@Injectable()
export class OpsPool extends StatementPool {
  constructor(database: Database) {
    super(database, { purpose: 'ops', size: 2, timeoutMs: 8000, planner: PLANNER });
  }
}
