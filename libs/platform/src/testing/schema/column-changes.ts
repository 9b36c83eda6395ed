// A column is changed in place, so it keeps its values. TypeORM would drop it and add another.
import type { Column } from './catalog.js';
import { literal, quote, type Change } from './recorder.js';

/** A column that both the table and its entity have. */
export interface ColumnPair {
  /** The table's path. */
  table: string;
  /** As `columnId` gives it. */
  id: string;
  from: Column;
  to: Column;
  /** Whether its type or collation changes, or its enum is replaced. */
  retyped: boolean;
  /** Whether it gets its value for a new row in the same way as before. */
  sameSource: boolean;
}

const NUMBERS = ['smallint', 'integer', 'bigint', 'numeric'];

/** The values stay. On the way down the column can only be made anew. */
export function stopGenerating({ table, from, to }: ColumnPair): Change[] {
  if (from.generated === null || to.generated !== null) return [];
  const name = quote(from.name);
  const options = `GENERATED ALWAYS AS (${from.generated}) STORED${from.notNull ? ' NOT NULL' : ''}`;
  const anew = `ALTER TABLE ${table} DROP COLUMN ${name}, ADD ${name} ${from.type} ${options}`;
  return [[[`${alter(table, from)} DROP EXPRESSION`], [anew]]];
}

/** What must precede the change of type: a default of the old type would be in its way. */
export function beforeRetyping({ table, from, to, retyped, sameSource }: ColumnPair): Change[] {
  if (sameSource && (!retyped || counts(from))) return [];
  if (!retyped && isPlain(from) && isPlain(to)) return [];
  return [[dropSource(table, from), addSource(table, from)]];
}

/** `oldEnum` is the present name of the enum that the column had, if that is being replaced. */
export function retype({ table, from, to, sameSource }: ColumnPair, oldEnum?: string): Change {
  const type = oldEnum && oldEnum + (from.type.endsWith('[]') ? '[]' : '');
  const old = type ? { ...from, type, baseType: type } : from;
  const sequence = ({ type }: Column): string[] =>
    sameSource && from.sequence && NUMBERS.slice(0, 3).includes(type)
      ? [`ALTER SEQUENCE ${from.sequence} AS ${type}`]
      : [];
  return [
    [setType(table, old, to), ...sequence(to)],
    [setType(table, to, old), ...sequence(from)],
  ];
}

export function afterRetyping(pair: ColumnPair): Change[] {
  const { table, from, to, sameSource } = pair;
  const both = (statement: (column: Column) => string): Change => [
    [statement(to)],
    [statement(from)],
  ];
  const changes: Change[] = [];
  if (from.notNull !== to.notNull) {
    changes.push(both((it) => `${alter(table, it)} ${it.notNull ? 'SET' : 'DROP'} NOT NULL`));
  }
  if (beforeRetyping(pair).length > 0) {
    changes.push([addSource(table, to), dropSource(table, to)]);
  } else if (!sameSource) {
    changes.push(both((it) => setDefault(table, it)));
  } else if (from.identity && to.identity && from.identity !== to.identity) {
    changes.push(both((it) => `${alter(table, it)} SET GENERATED ${it.identity}`));
  }
  if (from.comment !== to.comment) {
    changes.push(both((it) => `COMMENT ON COLUMN ${table}.${quote(it.name)} IS ${it.comment}`));
  }
  return changes;
}

/** Moves a column to an enum that has taken the name of the one that it holds. */
export function moveToNewEnum(table: string, column: Column): string[] {
  const move = setType(table, { ...column, baseType: '' }, column);
  return [...dropSource(table, column), move, ...addSource(table, column)];
}

/** Whether it numbers its rows, in any of the ways that Postgres has. */
export function counts(column: Column): boolean {
  return column.identity !== null || (column.default?.startsWith('nextval(') ?? false);
}

function isPlain({ identity, sequence }: Column): boolean {
  return !identity && !sequence;
}

function alter(table: string, { name }: Column): string {
  return `ALTER TABLE ${table} ALTER COLUMN ${quote(name)}`;
}

function setDefault(table: string, column: Column): string {
  const action = column.default === null ? 'DROP DEFAULT' : `SET DEFAULT ${column.default}`;
  return `${alter(table, column)} ${action}`;
}

function dropSource(table: string, column: Column): string[] {
  if (column.identity) return [`${alter(table, column)} DROP IDENTITY`];
  if (column.default === null) return [];
  const sequence = column.sequence ? [`DROP SEQUENCE ${column.sequence}`] : [];
  return [`${alter(table, column)} DROP DEFAULT`, ...sequence];
}

function addSource(table: string, column: Column): string[] {
  if (isPlain(column)) return column.default === null ? [] : [setDefault(table, column)];
  const name = quote(column.name);
  const sequence = `pg_get_serial_sequence(${literal(table)}, ${literal(column.name)})`;
  return [
    ...(column.identity
      ? [`${alter(table, column)} ADD GENERATED ${column.identity} AS IDENTITY`]
      : [
          `CREATE SEQUENCE ${column.sequence} AS ${column.type} OWNED BY ${table}.${name}`,
          setDefault(table, column),
        ]),
    `SELECT setval(${sequence}, max(${name})) FROM ${table} HAVING max(${name}) > 0`,
  ];
}

/** Only a cast that may change a value is written as `USING column::type`, which tools look for. */
function setType(table: string, from: Column, to: Column): string {
  const collation = to.collation ? ` COLLATE ${to.collation}` : '';
  const statement = `${alter(table, to)} TYPE ${to.type}${collation}`;
  if (keepsValues(from, to)) return statement;
  const name = quote(to.name);
  // A cast to a length would cut a longer value short. Without it, Postgres refuses the value.
  if (!to.enum) return `${statement} USING ${name}::${to.baseType}`;
  return `${statement} USING CAST(${name} AS text)::${to.baseType}`;
}

/** Whether Postgres converts each value by itself, and exactly or not at all. */
function keepsValues(from: Column, to: Column): boolean {
  if (/^(text|character varying)$/.test(to.baseType)) return true;
  const [before, after] = [limitsOf(from), limitsOf(to)];
  if (from.baseType !== to.baseType) {
    return NUMBERS.slice(0, 3).includes(from.baseType) && NUMBERS.includes(to.baseType);
  }
  // The last number is the scale of a numeric, or the precision of a time.
  return (after.at(-1) ?? Infinity) >= (before.at(-1) ?? Infinity);
}

function limitsOf({ type }: Column): number[] {
  return /\(([\d,]+)\)/.exec(type)?.[1]?.split(',').map(Number) ?? [];
}
