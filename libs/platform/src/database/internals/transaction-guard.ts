import { Injectable } from '@nestjs/common';
import type { EntitySubscriberInterface, QueryRunner } from 'typeorm';
import { ServiceDataSource } from '../database.js';
import { Level } from '../../execution/level.js';
import { Connection } from './connection.js';

interface TransactionEvent {
  queryRunner: QueryRunner;
}

/**
 * Keeps each query within the transaction, or the nested one, that it was made for.
 *
 * When one branch of a `Promise.all` throws, the others go on. Their next query would queue on the
 * connection behind the ROLLBACK, run outside any transaction, and so commit by itself.
 */
@Injectable()
export class TransactionGuard implements EntitySubscriberInterface {
  private readonly rollingBack = new WeakSet<QueryRunner>();

  constructor(dataSource: ServiceDataSource) {
    dataSource.subscribers.push(this);
  }

  beforeTransactionRollback({ queryRunner }: TransactionEvent): void {
    this.rollingBack.add(queryRunner);
    noteRollback(queryRunner, true);
  }

  afterTransactionRollback({ queryRunner }: TransactionEvent): void {
    this.rollingBack.delete(queryRunner);
    noteRollback(queryRunner, false);
    if (!queryRunner.isTransactionActive) Level.forget(queryRunner);
  }

  afterTransactionCommit({ queryRunner }: TransactionEvent): void {
    if (!queryRunner.isTransactionActive) Level.forget(queryRunner);
  }

  beforeQuery({ queryRunner, query }: TransactionEvent & { query: string }): Promise<void> | void {
    if (query.startsWith('ROLLBACK')) return;
    const level = Level.of(queryRunner);
    if (level) return level.turn().then(() => this.refuseIfRollingBack(queryRunner));
    this.refuseIfRollingBack(queryRunner);
  }

  private refuseIfRollingBack(runner: QueryRunner): void {
    if (!this.rollingBack.has(runner)) return;
    throw new Error('The transaction is rolling back, and takes no more queries');
  }
}

function noteRollback(runner: QueryRunner, isOwed: boolean): void {
  const connection: unknown = Reflect.get(runner, 'databaseConnection');
  if (connection instanceof Connection) connection.owesRollback = isOwed;
}
