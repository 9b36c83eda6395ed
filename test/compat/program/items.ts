// What the ledger's jobs carry, how they fail on request, and how each is written down.
import { PermanentError, RetryLater, type JobContext } from '@app/platform/jobs';
import { isoDate } from '@app/platform/topic';
import { setTimeout } from 'node:timers/promises';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { EntityManager, MigrationInterface, QueryRunner } from 'typeorm';
import { z } from 'zod';

/** Set while a release is recorded, so that work stays unfinished. */
const FAILS = process.env.LEDGER_FAILS === 'true';

export const schema = z
  .object({
    key: z.string(),
    n: z.int(),
    text: z.string().optional(),
    at: isoDate.optional(),
    fault: z.enum(['error', 'permanent', 'later', 'much-later', 'hang', 'unreadable']).optional(),
  })
  .refine(({ fault }) => !FAILS || fault !== 'unreadable', 'Only a later release reads this');
export type Item = z.output<typeof schema>;

export const group = (item: Item): string => item.key;
export const policy = {
  attempts: 3,
  backoff: { initial: '30m', max: '1h' },
  timeout: '5m',
} as const;

export async function failIfAsked({ fault }: Item, signal: AbortSignal): Promise<void> {
  if (!FAILS) return;
  if (fault === 'error') throw new Error('Failed for now');
  if (fault === 'permanent') throw new PermanentError('Failed for good');
  if (fault === 'later') throw new RetryLater('30m', 'Not yet');
  if (fault === 'much-later') throw new RetryLater('10d', 'Not for days');
  if (fault === 'hang') await setTimeout(240_000, undefined, { signal });
}

@Entity('entry')
export class Entry {
  @PrimaryGeneratedColumn() serial!: number;
  @Column('text') type!: string;
  @Column('text') key!: string;
  @Column('int') n!: number;
  @Column('text') payload!: string;
  @Column('uuid') job!: string;
  @Column('int') attempt!: number;
  @Column('text', { nullable: true }) source!: string | null;
  @Column('text') instance!: string;
  @Column('text', { nullable: true }) context!: string | null;
}

type Job = Pick<JobContext, 'id' | 'type' | 'attempt' | 'source' | 'context'>;

export async function write(tx: EntityManager, item: Item, job: Job): Promise<void> {
  const { source } = job;
  await tx.insert(Entry, {
    type: job.type,
    key: item.key,
    n: item.n,
    payload: JSON.stringify(item),
    job: job.id,
    attempt: job.attempt,
    source: source
      ? JSON.stringify([source.topic, source.partition, source.offset, source.headers])
      : null,
    instance: String(process.pid),
    context: JSON.stringify(job.context),
  });
}

class CreateEntry1798200000000 implements MigrationInterface {
  readonly name = 'CreateEntry1798200000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`CREATE TABLE entry (
      serial serial PRIMARY KEY, type text NOT NULL, key text NOT NULL, n int NOT NULL,
      payload text NOT NULL, job uuid NOT NULL, attempt int NOT NULL, source text,
      instance text NOT NULL)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE entry');
  }
}

class AddContext1798500000000 implements MigrationInterface {
  readonly name = 'AddContext1798500000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE entry ADD context text');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE entry DROP context');
  }
}

export const migrations = [CreateEntry1798200000000, AddContext1798500000000];
