// Decides what differs between the database and the model of the entities, and what else must make
// way for that to change.
import type { EntityMetadata, Table, View } from 'typeorm';
import { dataSourceOf } from '../../database/internals/data-source-of.js';
import { columnId, type Column, type Relation, type Rule } from './catalog.js';
import { counts, type ColumnPair } from './column-changes.js';

/** An entity whose table or view exists. */
export interface Subject {
  path: string;
  entity: EntityMetadata;
  /** As TypeORM has loaded it. */
  loaded: Table | View;
  actual: Relation;
  wanted: Relation;
}

export interface Plan {
  /** Columns to change in place. */
  columns: ColumnPair[];
  /** Generated columns to drop and add again, by their ids. */
  regenerated: Set<string>;
  /** Constraints and indexes to drop. Those that an entity still has are made again. */
  rules: Set<Rule>;
  views: Set<Subject>;
}

const RANDOM_UUID = /^(\w+\.)?(gen_random_uuid|uuid_generate_v\d)\(\)$/;

export function planChanges(subjects: Subject[], replacedEnums: Set<string>): Plan {
  const [tables, allViews] = [subjects.filter(isTable), subjects.filter((it) => !isTable(it))];
  const pairs = tables.flatMap((table) => pairColumns(table, replacedEnums));
  const retyped = new Set(pairs.filter((it) => it.retyped).map(({ id }) => id));
  const regenerated = new Set<string>();
  for (const { id, from, to } of pairs) {
    const isAffected = from.generated !== to.generated || from.uses.some((it) => retyped.has(it));
    if (to.generated !== null && (isAffected || retyped.has(id))) regenerated.add(id);
  }
  const kept = new Set(pairs.map(({ id }) => id).filter((id) => !regenerated.has(id)));
  const dropped = new Set(
    tables.flatMap(({ actual }) => idsOf(actual)).filter((id) => !kept.has(id)),
  );

  // A column that is no longer generated stays, but is dropped on the way down.
  for (const { id, from, to } of pairs) if (from.generated && !to.generated) dropped.add(id);
  const moving = new Set([...retyped, ...dropped]);
  const views = new Set(allViews.filter(isOutdated));
  for (const view of allViews) if (view.actual.reads.some((id) => moving.has(id))) views.add(view);
  // A set visits what is added to it while it is being read.
  for (const { actual } of views) {
    const readsIt = (id: string): boolean => id.startsWith(columnId(actual));
    for (const other of allViews) if (other.actual.reads.some(readsIt)) views.add(other);
  }

  const rules = new Set<Rule>();
  for (const subject of subjects) {
    for (const rule of subject.actual.rules.filter((it) => isManaged(subject, it))) {
      const minds = rule.hasExpression || rule.kind === 'foreign' ? moving : dropped;
      const isInTheWay = views.has(subject) || rule.columns.some((id) => minds.has(id));
      if (isInTheWay || differs(subject, rule)) rules.add(rule);
    }
  }
  const indexes = new Set([...rules].flatMap((it) => (it.kind === 'foreign' ? [] : it.index)));
  for (const rule of tables.flatMap(({ actual }) => actual.rules)) {
    if (rule.kind === 'foreign' && indexes.has(rule.index)) rules.add(rule);
  }
  return { columns: pairs.filter(({ id }) => kept.has(id)), regenerated, rules, views };
}

export function isTable({ entity }: Subject): boolean {
  return entity.tableType !== 'view';
}

/** A primary key, or a unique column. An entity need not name it, so it goes by its columns. */
export function isKey({ kind, columns }: Rule): boolean {
  return kind === 'primary' || (kind === 'unique' && columns.length === 1);
}

/** The same rule among those of the other side. */
export function counterpart(rule: Rule, { rules }: Relation): Rule | undefined {
  return rules.find(
    (it) =>
      it.kind === rule.kind &&
      [it.meaning, it.reworded].includes(rule.meaning) &&
      (isKey(rule) || it.name === rule.name),
  );
}

function differs({ entity, wanted }: Subject, rule: Rule): boolean {
  const isNamed = (it: { name?: string }): boolean => it.name === rule.name;
  // The model lacks an index that only a migration can make.
  if (rule.kind === 'index' && entity.indices.some(isNamed) && !wanted.rules.some(isNamed)) {
    return false;
  }
  return !counterpart(rule, wanted);
}

/** TypeORM does not load a rule that is made of expressions alone, and an entity can disown an index. */
function isManaged({ entity, loaded, wanted }: Subject, { kind, name }: Rule): boolean {
  const isNamed = (it: { name?: string }): boolean => it.name === name;
  if (kind === 'index' && entity.indices.find(isNamed)?.synchronize === false) return false;
  if (kind !== 'index' && kind !== 'check' && kind !== 'exclusion') return true;
  const {
    indices,
    checks = [],
    exclusions = [],
  } = loaded as Pick<Table, 'indices'> & Partial<Table>;
  return [...wanted.rules, ...indices, ...checks, ...exclusions].some(isNamed);
}

/** By its text, since what `SELECT *` means depends on the order in which columns were added. */
function isOutdated({ entity, loaded, actual, wanted }: Subject): boolean {
  const textOf = (expression: EntityMetadata['expression']): string | undefined =>
    typeof expression === 'function' ? expression(dataSourceOf(entity)).getQuery() : expression;
  const [before, after] = [textOf((loaded as View).expression), textOf(entity.expression)];
  return actual.kind !== wanted.kind || before?.trim() !== after?.trim();
}

function idsOf(relation: Relation): string[] {
  return relation.columns.map(({ name }) => columnId(relation, name));
}

function pairColumns(subject: Subject, replacedEnums: Set<string>): ColumnPair[] {
  const { path, actual, wanted } = subject;
  return actual.columns.flatMap((from) => {
    const to = wanted.columns.find(({ name }) => name === from.name);
    if (!to) return [];
    const retyped =
      from.plainType !== to.plainType ||
      from.collation !== to.collation ||
      replacedEnums.has(from.enum ?? '');
    const sameSource = hasSameSource(subject, from, to);
    return { table: path, id: columnId(actual, from.name), from, to, retyped, sameSource };
  });
}

function hasSameSource({ entity, loaded }: Subject, from: Column, to: Column): boolean {
  if (to.identity) return from.identity !== null;
  if (to.sequence) return counts(from);
  if (from.identity) return false;
  if (from.default === to.default) return true;
  const column = entity.columns.find(({ databaseName }) => databaseName === to.name);
  if (column?.generationStrategy === 'uuid') return RANDOM_UUID.test(from.default ?? '');
  // Postgres keeps `0` and `'0'` apart as defaults of a bigint, and TypeORM knows that they are one.
  const stored = (loaded as Table).findColumnByName(from.name);
  const driver = dataSourceOf(entity).driver as unknown as {
    defaultEqual(wanted: typeof column, actual: typeof stored): boolean;
  };
  return !stored?.isGenerated && driver.defaultEqual(column, stored);
}
