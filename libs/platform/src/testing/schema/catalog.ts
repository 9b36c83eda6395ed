// What Postgres itself says of tables and views. Two definitions that mean the same come back in
// the same words, whoever wrote them and however.
import type { QueryRunner } from 'typeorm';

export interface Column {
  name: string;
  /** With its length or precision. */
  type: string;
  /** Without them. */
  baseType: string;
  /** For a domain, the type behind it, which is all that an entity can say. Otherwise `type`. */
  plainType: string;
  /** The enum that it holds, alone or in an array. */
  enum: string | null;
  collation: string | null;
  notNull: boolean;
  default: string | null;
  /** The expression of a generated column. */
  generated: string | null;
  /** The columns that the expression reads, as `columnId` gives them. */
  uses: string[];
  identity: 'ALWAYS' | 'BY DEFAULT' | null;
  /** The sequence of a serial column. */
  sequence: string | null;
  /** As a literal. */
  comment: string;
}

/** A constraint or an index. */
export interface Rule {
  name: string;
  kind: 'primary' | 'unique' | 'check' | 'exclusion' | 'foreign' | 'index';
  definition: string;
  /** The part of the definition that an entity can state. The rest is the migration's own affair. */
  meaning: string;
  /** Other words in which Postgres may give that. */
  reworded?: string;
  /** Quoted. */
  schema: string;
  /** Postgres would keep an expression in the terms of a column's former type. */
  hasExpression: boolean;
  /** The columns that it depends on, in any table, as `columnId` gives them. */
  columns: string[];
  /** The index that it is, has or refers to. */
  index: string;
}

export interface Relation {
  id: string;
  kind: 'TABLE' | 'VIEW' | 'MATERIALIZED VIEW';
  columns: Column[];
  rules: Rule[];
  /** The columns that a view reads, as `columnId` gives them. Without a name it is a whole table. */
  reads: string[];
}

/** By their paths, as a statement has them. */
export type Relations = Map<string, Relation>;

export interface Enum {
  labels: string[];
  /** The columns that hold it, as `columnId` gives them. */
  columns: string[];
}

export function columnId(relation: Relation, column = ''): string {
  return `${relation.id}.${column}`;
}

const dependencies = (catalog: string, object: string): string => `ARRAY(
  SELECT concat(refobjid, '.', used.attname) FROM pg_depend
  LEFT JOIN pg_attribute used ON (used.attrelid, used.attnum) = (refobjid, refobjsubid)
  WHERE (classid, refclassid) = ('${catalog}'::regclass, 'pg_class'::regclass) AND objid IN (${object})
)`;

const ENUM_NAME = `format('"%s"."%s"', (SELECT nspname FROM pg_namespace WHERE oid = e.typnamespace), e.typname)`;

const COLUMNS = `
  SELECT attname AS name, format_type(atttypid, atttypmod) AS type,
    format_type(atttypid, -1) AS "baseType",
    CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod)
      ELSE format_type(atttypid, atttypmod) END AS "plainType",
    (SELECT ${ENUM_NAME} FROM pg_type e WHERE e.typtype = 'e' AND atttypid IN (e.oid, e.typarray)) AS enum,
    nullif(attcollation, typcollation)::regcollation::text AS collation,
    attnotnull AS "notNull",
    CASE attgenerated WHEN '' THEN pg_get_expr(adbin, adrelid) END AS default,
    CASE WHEN attgenerated <> '' THEN pg_get_expr(adbin, adrelid) END AS generated,
    ${dependencies('pg_attrdef', 'd.oid')} AS uses,
    CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END AS identity,
    CASE attidentity WHEN '' THEN pg_get_serial_sequence(path, attname) END AS sequence,
    quote_nullable(col_description(attrelid, attnum)) AS comment
  FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
  LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
  WHERE attrelid = class.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

const RULES = `
  SELECT conname AS name,
    CASE contype WHEN 'p' THEN 'primary' WHEN 'u' THEN 'unique' WHEN 'c' THEN 'check'
      WHEN 'x' THEN 'exclusion' ELSE 'foreign' END AS kind,
    pg_get_constraintdef(c.oid) AS definition,
    CASE contype
      WHEN 'c' THEN pg_get_expr(conbin, conrelid)
      WHEN 'x' THEN pg_get_constraintdef(c.oid)
      WHEN 'p' THEN (SELECT array_agg(attname ORDER BY attname)::text FROM pg_attribute
        WHERE attrelid = conrelid AND attnum = ANY (conkey))
      ELSE (nullif(confrelid, 0)::regclass, confupdtype, confdeltype, condeferrable, condeferred, ARRAY(
        SELECT (own.attname, other.attname) FROM unnest(conkey, confkey) WITH ORDINALITY pair (a, b, n)
        JOIN pg_attribute own ON (own.attrelid, own.attnum) = (conrelid, a)
        LEFT JOIN pg_attribute other ON (other.attrelid, other.attnum) = (confrelid, b)
        ORDER BY other.attname, n))::text
    END AS meaning,
    contype IN ('c', 'x') AS "hasExpression",
    ${dependencies('pg_constraint', 'c.oid')} ||
      CASE contype WHEN 'x' THEN ${dependencies('pg_class', 'conindid')} END AS columns,
    conindid::text AS index
  FROM pg_constraint c WHERE conrelid = class.oid AND conparentid = 0 AND contype IN ('p', 'u', 'c', 'x', 'f')
  UNION ALL
  SELECT i.relname, 'index', pg_get_indexdef(indexrelid),
    (indisunique, i.relam, pg_get_expr(indpred, indrelid), ARRAY(
      SELECT pg_get_indexdef(indexrelid, n, false) FROM generate_series(1, indnatts) n))::text,
    indpred IS NOT NULL, ${dependencies('pg_class', 'indexrelid')}, indexrelid::text
  FROM pg_index JOIN pg_class i ON i.oid = indexrelid
  WHERE indrelid = class.oid
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype <> 'f')
  ORDER BY 1`;

const RELATIONS = `
  SELECT path, class.oid::text AS id,
    CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'TABLE' END AS kind,
    (SELECT coalesce(json_agg(it), '[]') FROM (${COLUMNS}) it) AS columns,
    (SELECT coalesce(json_agg(it), '[]') FROM (
      SELECT *, class.relnamespace::regnamespace AS schema FROM (${RULES}) rule) it) AS rules,
    ${dependencies('pg_rewrite', 'SELECT oid FROM pg_rewrite WHERE ev_class = class.oid')} AS reads
  FROM unnest($1::text[]) path JOIN pg_class class ON class.oid = to_regclass(path)`;

const ENUMS = `
  SELECT ${ENUM_NAME} AS name,
    ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = e.oid ORDER BY enumsortorder) AS labels,
    ARRAY(
      SELECT concat(attrelid, '.', attname) FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
      WHERE atttypid IN (e.oid, e.typarray) AND relkind IN ('r', 'p') AND NOT relispartition
    ) AS columns
  FROM pg_type e WHERE typtype = 'e'`;

/** Those of `paths` that exist. */
export async function readRelations(runner: QueryRunner, paths: string[]): Promise<Relations> {
  const rows = await runner.manager.query<(Relation & { path: string })[]>(RELATIONS, [paths]);
  return new Map(rows.map(({ path, ...relation }) => [path, relation]));
}

/** By their quoted names, with the schema. */
export async function readEnums(runner: QueryRunner): Promise<Map<string, Enum>> {
  const rows = await runner.manager.query<(Enum & { name: string })[]>(ENUMS);
  return new Map(rows.map(({ name, ...rest }) => [name, rest]));
}
