// Whatever changes in an entity gives a migration that makes the change and undoes it.
import {
  Check,
  Column,
  Entity,
  Exclusion,
  ForeignKey,
  Index,
  Unique,
  ViewColumn,
  ViewEntity,
  type ColumnOptions,
} from 'typeorm';
import { describe, expect, it } from 'vitest';
import { holdOf } from '../../libs/cli/src/migration/statements.js';
import { emptyDatabase, run, table } from './entities.js';

/** All that Postgres knows of the tables, but for the order of their columns. */
const DESCRIBE = `
  SELECT concat_ws(' ', relname, relkind, attname, format_type(atttypid, atttypmod), attnotnull, attcollation::regcollation,
    attidentity, attgenerated, pg_get_expr(adbin, adrelid), col_description(attrelid, attnum)) AS line
  FROM (SELECT relname, relkind, oid AS id FROM pg_class WHERE relnamespace = 'public'::regnamespace
    AND relname <> 'typeorm_metadata' AND relkind IN ('r', 'v', 'm')) r
  JOIN pg_attribute ON attrelid = id AND attnum > 0 AND NOT attisdropped
  LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
  UNION ALL SELECT conname || ' ' || pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = 'public'::regnamespace AND contype <> 'n'
  UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
  UNION ALL SELECT pg_get_viewdef(to_regclass('seen'))
  UNION ALL SELECT data_type::text FROM pg_sequences
  UNION ALL SELECT enumtypid::regtype || array_agg(enumlabel ORDER BY enumsortorder)::text FROM pg_enum GROUP BY enumtypid
  ORDER BY 1`;

describe('a change under the same name', () => {
  const int: ColumnOptions = { type: 'int' };
  const ab = (...decorators: Function[]) => [table({ a: int, b: int }, ...decorators)];
  const a = (options: ColumnOptions, ...rest: Function[]) => [
    table({ a: options, b: int }, ...rest),
  ];
  const text = (options = {}, ...rest: Function[]) => a({ type: 'varchar', ...options }, ...rest);
  const states = (values: string[], ...rest: Function[]) => {
    const column: ColumnOptions = { type: 'enum', enum: values, enumName: 'state', default: '1' };
    return [table({ a: column, b: column }, ...rest)];
  };
  const refers = (from: string, to: string, options = {}) =>
    ForeignKey('thing', [from], [to], { name: 'rule', ...options });
  const doubled = (asExpression?: string, type: any = 'int') => {
    const c = { ...int, ...(asExpression && { generatedType: 'STORED' as const, asExpression }) };
    return [table({ a: { type }, b: int, c }, Index('by_c', ['c']))];
  };
  const view = (expression: string, materialized = false, where?: string) => {
    @ViewEntity('seen', { expression, materialized })
    class Seen {
      @ViewColumn() a!: number;
    }
    if (materialized) Index('seen_by_a', ['a'], { where })(Seen);
    return Seen;
  };
  const SELECT = 'SELECT a FROM thing';
  const keyed = (primary: string[], id: any = {}) => {
    @Entity('thing')
    class Thing {}
    for (const name of ['id', 'a', 'b']) {
      const options = { ...int, primary: primary.includes(name), ...(name === 'id' && id) };
      Column(options)(Thing.prototype, name);
    }
    return [Thing];
  };
  const counted = (generated?: string, more = {}) => keyed(['id'], { generated, ...more });
  const one = Check('rule', `a <> '9'`);

  // prettier-ignore
  const CHANGES: Record<string, [Function[], Function[]]> = {
    'a check': [ab(Check('rule', 'a <= 500')), ab(Check('rule', 'a <= 50'))],
    'an exclusion': [ab(Exclusion('rule', 'USING gist (a WITH =)')), ab(Exclusion('rule', 'USING gist (b WITH =)'))],
    "an index's condition": [ab(Index('rule', ['a'], { where: 'b > 0' })), ab(Index('rule', ['a'], { where: 'b > 1' }))],
    "an index's order": [ab(Index('rule', ['a', 'b'])), ab(Index('rule', ['b', 'a']))],
    "an index's method": [ab(Index('rule', ['a'])), ab(Index('rule', ['a'], { type: 'hash' }))],
    'an index to a constraint': [ab(Index('rule', ['a'], { unique: true })), ab(Unique('rule', ['a']))],
    'unique columns': [ab(Unique('rule', ['a', 'b'])), ab(Unique('rule', ['id', 'b']))],
    'unique columns to one': [ab(Unique('rule', ['a', 'b'])), ab(Unique('rule', ['b']))],
    "a unique column's name": [ab(Unique('rule', ['a'])), ab(Unique('other', ['a']))],
    'a deferred unique column': [ab(Unique('rule', ['a'])), ab(Unique('rule', ['a'], { deferrable: 'INITIALLY DEFERRED' }))],
    'a key that is referred to': [ab(Unique('key', ['b']), refers('a', 'b')), ab(Index('key', ['b'], { unique: true }), refers('a', 'b'))],
    "a foreign key's column": [ab(refers('a', 'id')), ab(refers('b', 'id'))],
    "a foreign key's action": [ab(refers('a', 'id', { onDelete: 'CASCADE' })), ab(refers('a', 'id'))],
    'a deferred foreign key': [ab(refers('a', 'id')), ab(refers('a', 'id', { deferrable: 'INITIALLY DEFERRED' }))],
    'the primary key': [keyed(['id', 'a']), keyed(['id', 'b'])],
    "the primary key's name": [keyed(['id']), keyed(['id'], { primaryKeyConstraintName: 'pk' })],
    'a length under a check': [text({ length: 5 }, one), text({ length: 9 }, one)],
    'a type under a view': [[...ab(), view(SELECT)], [...a({ type: 'bigint' }), view(SELECT)]],
    'a type with a default': [a({ ...int, default: 1 }), text({ default: 'x' })],
    'a scale': [a({ type: 'numeric', precision: 5, scale: 0 }), a({ type: 'numeric', precision: 9, scale: 2 })],
    'a collation': [text({ length: 5, collation: 'C' }), text({ length: 5 })],
    'a comment': [a({ ...int, comment: "It's" }), a({ ...int, nullable: true })],
    'a serial to a larger one': [counted('increment'), counted('increment', { type: 'bigint' })],
    'a serial to an identity': [counted('increment'), counted('identity')],
    'a plain key to a serial': [counted(), counted('increment')],
    'an identity': [counted('identity'), counted('identity', { generatedIdentity: 'ALWAYS' })],
    "an enum's order": [states(['1', '9'], one), states(['9', '1'], one)],
    'a label in the middle': [states(['1', '2']), states(['1', '3', '2'])],
    'a label less': [states(['1', '2', '3']), states(['1', '2'])],
    'an enum to text': [a({ type: 'enum', enum: ['1'], default: '1' }), text()],
    'text to an enum': [text({ default: '1' }), a({ type: 'enum', enum: ['1'], default: '1' })],
    'an expression': [doubled('a * 2'), doubled('a * 3')],
    'an expression less': [doubled('a * 2'), doubled()],
    'a type under an expression': [doubled('a * 2'), doubled('a * 2', 'smallint')],
    'a view': [[...ab(), view(SELECT, true)], [...ab(), view(`${SELECT} WHERE b > 0`, true)]],
    'a view to a materialized one': [[...ab(), view(SELECT)], [...ab(), view(SELECT, true)]],
    "a view's index": [[...ab(), view(SELECT, true)], [...ab(), view(SELECT, true, 'a > 0')]],
  };

  it('is made and undone, and keeps the rows', async () => {
    const { runner, generate, reset } = await emptyDatabase();
    const describe = async () => (await runner.query(DESCRIBE)).map(({ line }) => line);
    const rows = () => runner.query('SELECT concat(id, a, b) AS row FROM thing');
    for (const [name, [before, after]] of Object.entries(CHANGES)) {
      await reset(...after);
      const wanted = await describe();
      await reset(...before);
      await runner.query(`INSERT INTO thing (id, a, b) VALUES (1, '1', '1')`);
      const original = await describe();

      const { up, notes, failure } = await generate(...after);

      expect.soft({ notes, failure }, name).toEqual({ notes: [] });
      expect.soft(wanted, name).not.toEqual(original);
      expect.soft(await describe(), `${name}, down`).toEqual(original);
      await run(runner, up).catch((error) => expect.soft(error, name).toBeUndefined());
      expect.soft(await describe(), `${name}, up`).toEqual(wanted);
      expect.soft(await rows(), name).toEqual([{ row: expect.stringMatching(/^11(\.00)?1$/) }]);
    }
  });

  it('waits for a look if it may change a value, and never cuts one short', async () => {
    const { runner, generate, migrateTo } = await emptyDatabase();
    const isHeld = async (options: ColumnOptions) =>
      holdOf((await generate(...a(options))).up, 'It') !== undefined;
    await migrateTo(...a({ type: 'numeric', precision: 9, scale: 2 }));
    expect(await isHeld({ type: 'numeric', precision: 12, scale: 3 })).toBe(false);
    expect(await isHeld({ type: 'numeric', precision: 12, scale: 1 })).toBe(true);
    expect(await isHeld(int)).toBe(true);

    await runner.query('INSERT INTO thing VALUES (1, 1234.56, 1)');
    expect((await generate(...text({ length: 3 }))).failure).toContain('value too long');
  });

  it('keeps the values of a renamed column, and an enum that a removed one shared', async () => {
    const { runner, migrateTo, reset } = await emptyDatabase();
    const state: ColumnOptions = { type: 'enum', enum: ['new'], enumName: 'state', nullable: true };
    await reset(table({ a: int, b: state, c: state }, Check('rule', 'a > 0'), Index(['a'])));
    await runner.query(`INSERT INTO thing VALUES (1, 7, 'new', 'new')`);
    const rules = [Check('rule', 'kg > 0'), Index(['kg'])];

    const renamed = await migrateTo(table({ kg: int, b: state, c: state }, ...rules));
    const removed = await migrateTo(table({ kg: int, b: state }, ...rules));

    expect([renamed.notes, removed.notes]).toEqual([[], []]);
    expect(await runner.query('TABLE thing')).toEqual([{ id: 1, kg: 7, b: 'new' }]);
  });

  it('is refused if Postgres refuses it', async () => {
    const { generate, migrateTo } = await emptyDatabase();
    await migrateTo(...ab(Check('rule', 'a < 5')));
    await expect(generate(...ab(Check('rule', 'kg < 5')))).rejects.toThrow('"kg" does not exist');
  });
});

it('leaves alone what a migration says in its own words, or beyond the entities', async () => {
  const { runner, pending } = await emptyDatabase();
  await runner.query(`
    CREATE EXTENSION pg_trgm;
    CREATE DOMAIN email AS text CHECK (VALUE LIKE '%@%');
    CREATE FUNCTION fits(int) RETURNS boolean IMMUTABLE RETURN $1 < 9;
    CREATE TABLE thing (
      id int PRIMARY KEY, a bigint NOT NULL DEFAULT 0, b email NOT NULL UNIQUE, c text NOT NULL,
      state varchar(5) NOT NULL CONSTRAINT known CHECK (state IN ('a', 'b')),
      n int NOT NULL GENERATED BY DEFAULT AS IDENTITY, twice int NOT NULL GENERATED ALWAYS AS (id*2) STORED
    );
    ALTER TABLE thing ALTER state TYPE varchar(9);
    ALTER TABLE thing ADD CONSTRAINT small CHECK (FITS(id)) NOT VALID;
    CREATE INDEX newest ON thing (a DESC, id) WHERE (a>0);
    CREATE INDEX fuzzy ON thing USING gin (c gin_trgm_ops);
    CREATE INDEX lowered ON thing (lower(c));
    CREATE INDEX disowned ON thing (c);
    CREATE VIEW everything AS TABLE thing;
    CREATE TABLE other (id int REFERENCES thing)`);
  const entity = table(
    {
      a: { type: 'bigint', default: 0 },
      b: { type: 'text', unique: true },
      c: { type: 'text' },
      state: { type: 'varchar', length: 9 },
      n: { type: 'int', generated: 'increment' },
      twice: { type: 'int', generatedType: 'STORED', asExpression: 'id * 2' },
    },
    Check('known', `state IN ('a', 'b')`),
    Check('small', 'fits("id")'),
    Index('newest', ['a', 'id'], { where: '"a" > 0' }),
    Index('fuzzy', ['c'], { type: 'gin' }),
    Index('disowned', { synchronize: false }),
  );
  await runner.query(
    `CREATE TABLE typeorm_metadata (type text, database text, schema text, "table" text, name text, value text)`,
  );

  expect(await pending(entity)).toEqual([]);
});
