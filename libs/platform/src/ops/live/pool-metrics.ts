import { Injectable } from '@nestjs/common';
import type { Pool } from 'pg';
import { poolOf } from '../../database/internals/adopt-pool.js';
import { ServiceDataSource } from '../../database/database.js';
import { LibraryPool } from '../../database/library-pool.js';
import { Metrics } from '../../observability/metrics.js';

const GAUGES: [name: string, help: string, read: (pool: Pool) => number][] = [
  ['pool_in_use', 'Database connections lent out', (pool) => pool.totalCount - pool.idleCount],
  ['pool_waiting', 'Callers that wait for a database connection', (pool) => pool.waitingCount],
  ['pool_size', 'The most database connections that a pool opens', (pool) => pool.options.max],
];

@Injectable()
export class PoolMetrics {
  constructor(metrics: Metrics, dataSource: ServiceDataSource, library: LibraryPool) {
    const service = poolOf(dataSource);
    for (const [name, help, read] of GAUGES) {
      metrics.collected(name, help, ['pool'], (gauge) => {
        gauge.set({ pool: 'service' }, read(service));
        gauge.set({ pool: 'library' }, read(library.pool));
      });
    }
  }
}
