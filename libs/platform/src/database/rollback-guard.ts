import { Injectable } from '@nestjs/common';
import { DataSource, type EntitySubscriberInterface, type QueryRunner } from 'typeorm';

interface TransactionEvent {
  queryRunner: QueryRunner;
}

/**
 * Refuses a transaction's queries once it has begun to roll back.
 *
 * When one branch of a `Promise.all` throws, the others go on. Their next query would queue on the
 * connection behind the ROLLBACK, run outside any transaction, and so commit by itself.
 */
@Injectable()
export class RollbackGuard implements EntitySubscriberInterface {
  private readonly rollingBack = new WeakSet<QueryRunner>();

  constructor(dataSource: DataSource) {
    dataSource.subscribers.push(this);
  }

  beforeTransactionRollback({ queryRunner }: TransactionEvent): void {
    this.rollingBack.add(queryRunner);
  }

  afterTransactionRollback({ queryRunner }: TransactionEvent): void {
    this.rollingBack.delete(queryRunner);
  }

  beforeQuery({ queryRunner, query }: TransactionEvent & { query: string }): void {
    if (this.rollingBack.has(queryRunner) && !query.startsWith('ROLLBACK')) {
      throw new Error('The transaction is rolling back, and takes no more queries');
    }
  }
}
