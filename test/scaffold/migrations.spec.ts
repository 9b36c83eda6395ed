// What TypeORM's manual lets an entity say gives a migration that runs, settles and reverts.
import {
  Check,
  ChildEntity,
  Column,
  CreateDateColumn,
  DeleteDateColumn,
  Entity,
  Exclusion,
  Generated,
  Index,
  JoinColumn,
  JoinTable,
  ManyToMany,
  ManyToOne,
  OneToOne,
  PrimaryGeneratedColumn,
  TableInheritance,
  Tree,
  TreeChildren,
  TreeParent,
  Unique,
  UpdateDateColumn,
  VersionColumn,
  ViewColumn,
  ViewEntity,
  type ColumnOptions,
  type Relation,
} from 'typeorm';
import { expect, it } from 'vitest';
import type { Difference } from '../../libs/cli/src/migration/difference.js';
import { emptyDatabase, run, table } from './entities.js';

class Address {
  @Column('text') city!: string;
}

@Entity({ schema: 'billing', comment: "Who's billed" })
@Unique(['email', 'address.city'])
@Check(`"cents" >= 0`)
@Exclusion('USING gist ("cents" WITH =, "stay" WITH &&)')
@Index(['cents'], { where: '"cents" > 0' })
class Account {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('citext', { unique: true }) email!: string;
  @Column('int') cents!: number;
  @Column('int', { generatedType: 'STORED', asExpression: 'cents * 2' }) doubled!: number;
  @Column('enum', { enum: ['new', 'paid'], default: 'new' }) state!: string;
  @Column('enum', { enum: [1, 2], enumName: 'level', array: true, default: [1] }) levels!: number[];
  @Column('hstore') labels!: object;
  @Column('ltree') path!: string;
  @Column('tstzrange') stay!: string;
  @Index({ type: 'gin' }) @Column('jsonb') facts!: object;
  @Column(() => Address) address!: Address;
  @Column('int') @Generated('increment') number!: number;
  @CreateDateColumn() createdAt!: Date;
  @UpdateDateColumn({ type: 'timestamptz', precision: 3 }) updatedAt!: Date;
  @DeleteDateColumn() deletedAt!: Date;
  @VersionColumn() version!: number;
}

@Entity()
@Tree('closure-table')
class Category {
  @PrimaryGeneratedColumn('identity') id!: number;
  @TreeParent() parent!: Relation<Category>;
  @TreeChildren() children!: Category[];
}

@Entity()
@TableInheritance({ column: { type: 'varchar', name: 'type' } })
class Content {
  @PrimaryGeneratedColumn({ type: 'bigint' }) id!: string;
  @ManyToOne(() => Account, { onDelete: 'CASCADE', deferrable: 'INITIALLY DEFERRED' })
  owner!: Account;
  @OneToOne(() => Category) @JoinColumn() main!: Category;
  @ManyToMany(() => Category) @JoinTable() categories!: Category[];
}

@ChildEntity()
class Photo extends Content {
  @Column('int') width!: number;
}

@ViewEntity({ expression: (db) => db.createQueryBuilder().select('a.id', 'id').from(Account, 'a') })
class Listed {
  @ViewColumn() id!: string;
}

@ViewEntity({
  schema: 'reports',
  materialized: true,
  dependsOn: [Listed],
  expression: 'SELECT id FROM listed',
})
class Report {
  @Index({ unique: true }) @ViewColumn() id!: string;
}

const queries = ({ up }: Difference) => up.map(({ query }) => query);

it('runs on another database, leaves nothing to generate, and reverts', async () => {
  const entities = [Account, Category, Content, Photo, Listed, Report];
  const [scratch, real] = [await emptyDatabase(), await emptyDatabase()];

  const migration = await scratch.generate(...entities);
  expect(migration).toMatchObject({ notes: [], transaction: true });
  expect(migration.failure).toBeUndefined();
  await run(real.runner, migration.up);

  const filed = await real.runner.query('SELECT database FROM typeorm_metadata WHERE name = $1', [
    'doubled',
  ]);
  expect(filed).toEqual([{ database: await real.runner.getCurrentDatabase() }]);
  // As TypeORM's own command would have written it.
  await real.runner.query(`UPDATE typeorm_metadata SET database = 'theirs' WHERE name = 'doubled'`);
  expect(queries(await real.generate(...entities))).toEqual([]);
  await run(real.runner, migration.down);
  expect(await real.runner.query('SELECT * FROM typeorm_metadata')).toEqual([]);
});

const SETTLED: Record<string, ColumnOptions> = {
  list: { type: 'jsonb', default: () => "'[]'::jsonb" },
  token: { type: 'uuid', default: () => 'gen_random_uuid()' },
  oldToken: { type: 'uuid', default: () => 'uuid_generate_v4()' },
  due: { type: 'timestamptz', default: () => "now() + interval '1 day'" },
  day: { type: 'date', default: () => 'CURRENT_DATE' },
  at: { type: 'timestamp', precision: 3, default: () => 'CURRENT_TIMESTAMP(3)' },
  words: { type: 'text', array: true, default: () => 'ARRAY[]::text[]' },
  phrases: { type: 'text', array: true, default: ['a b', 'c'] },
  price: { type: 'numeric', precision: 10, scale: 2, default: 0.5 },
  ratio: { type: 'float', default: -1.5 },
  zero: { type: 'bigint', default: () => '0' },
  wait: { type: 'interval', default: '1 hour' },
  scoped: { type: 'text', default: 'a::b' },
  object: { type: 'json', default: { b: 1, a: [] } },
  none: { type: 'text', nullable: true, default: () => 'NULL' },
};

it('settles on every default, and still sees one that changes', async () => {
  const { generate, migrateTo } = await emptyDatabase();
  expect(await migrateTo(table(SETTLED))).toMatchObject({ notes: [] });

  expect(queries(await generate(table(SETTLED)))).toEqual([]);
  const changed = table({
    ...SETTLED,
    list: { type: 'jsonb', default: () => "'{}'::jsonb" },
    token: { ...SETTLED.token, nullable: true },
  });
  expect(queries(await generate(changed))).toEqual([
    `ALTER TABLE "thing" ALTER COLUMN "list" SET DEFAULT '{}'::jsonb`,
    'ALTER TABLE "thing" ALTER COLUMN "token" DROP NOT NULL',
  ]);
});

it('leaves the transaction where Postgres needs that, and reports what cannot run', async () => {
  const { generate, migrateTo } = await emptyDatabase();
  const sharing = (...values: string[]) => {
    const column: ColumnOptions = { type: 'enum', enum: values, enumName: 'state' };
    return table({ state: { ...column, default: values.at(-1) }, before: column });
  };
  const indexed = sharing('a');
  await migrateTo(indexed);

  Index(['state'], { concurrent: true })(indexed);
  expect(await generate(indexed)).toMatchObject({ transaction: false });
  const grown = await generate(sharing('a', 'b'));
  expect(grown.failure).toBeUndefined();
  expect(grown.notes).toEqual([expect.stringContaining('only outside a transaction')]);
  const wrong = await generate(table({ n: { type: 'int', default: () => 'missing()' } }));
  expect(wrong.failure).toContain('function missing() does not exist');
});
