import { Injectable, Logger } from '@nestjs/common';
import { DataSource, type EntitySubscriberInterface, type QueryRunner } from 'typeorm';
import { logFields } from '../../observability/context.js';
import type { Handler } from '../handlers.js';

const WITHIN = Symbol('job transaction');

interface Within {
  handler: Handler;
  runner: QueryRunner;
}

const NOT_CODE = /--.*|\/\*[^]*?\*\/|'[^']*'|"[^"]*"/g;
const WRITE = /(?:^|[;()])\s*(?:(?:insert|merge)\s+into|delete\s+from|update|truncate)\s+[\w"]/i;

/** Whether SQL changes rows by itself. What a function that it calls does cannot be seen. */
export function isWrite(sql: string): boolean {
  return WRITE.test(sql.replace(NOT_CODE, (text) => (text.startsWith('"') ? ' "" ' : ' ')));
}

/** Runs the function that a handler gave to `job.transaction`, which should write through `runner`. */
export function watchingWrites<T>(handler: Handler, runner: QueryRunner, work: () => T): T {
  const fields = { ...logFields.getStore(), [WITHIN]: { handler, runner } };
  return logFields.run(fields, work);
}

/** Notices a write that is made inside `job.transaction`, but on another connection. */
@Injectable()
export class EscapedWrites implements EntitySubscriberInterface {
  private readonly logger = new Logger('Jobs');
  private readonly warned = new Set<string>();
  private readonly untaken = new Map<string, string>();

  constructor(private readonly dataSource: DataSource) {
    dataSource.subscribers.push(this);
  }

  beforeQuery({ queryRunner, query }: { queryRunner: QueryRunner; query: string }): void {
    const within = (logFields.getStore() as { [WITHIN]?: Within } | undefined)?.[WITHIN];
    if (!within || within.runner === queryRunner) return;
    const { type, method = type } = within.handler;
    if (this.untaken.has(type) || !isWrite(query) || this.fillsCache(query)) return;
    const message =
      `${method}, the handler of "${type}", writes outside its job's transaction, so the write ` +
      'stays if the job fails, and repeats if it is retried. Write through the manager that ' +
      `job.transaction() gives you, as in tx.withRepository(repository): ${query.slice(0, 100)}`;
    this.untaken.set(type, message);
    if (!this.warned.has(type)) this.logger.warn(message);
    this.warned.add(type);
  }

  /** A message for each handler whose write has escaped since the last call. */
  take(): string[] {
    const messages = [...this.untaken.values()];
    this.untaken.clear();
    return messages;
  }

  /** With TypeORM's `cache` option, a read stores its result. */
  private fillsCache(query: string): boolean {
    const { cache } = this.dataSource.options;
    if (!cache) return false;
    return query.includes(`"${(cache !== true && cache.tableName) || 'query-result-cache'}"`);
  }
}
