import { DataSource, type EntityManager, type EntitySubscriberInterface, type QueryRunner } from 'typeorm';
import { type PendingJob } from '../sql/insert-jobs.js';
import { Hints } from './hints.js';
interface TransactionEvent {
    queryRunner: QueryRunner;
}
export declare class TransactionBuffers implements EntitySubscriberInterface {
    private readonly hints;
    private readonly open;
    constructor(dataSource: DataSource, hints: Hints);
    add(tx: EntityManager, job: PendingJob): void;
    afterTransactionStart({ queryRunner }: TransactionEvent): void;
    beforeTransactionCommit({ queryRunner }: TransactionEvent): Promise<void>;
    afterTransactionCommit({ queryRunner }: TransactionEvent): void;
    beforeTransactionRollback({ queryRunner }: TransactionEvent): void;
    private close;
}
export {};
