import {
  QueryFailedError,
  Table,
  type EntityMetadata,
  type TableColumn,
  type TableColumnOptions,
} from 'typeorm';
import { dataSourceOf } from '../../database/internals/data-source-of.js';
import { columnId, type Enum, type Rule } from './catalog.js';
import {
  afterRetyping,
  beforeRetyping,
  moveToNewEnum,
  retype,
  stopGenerating,
} from './column-changes.js';
import { addLabels, needsRebuilding, replaceEnum, retired } from './enum-changes.js';
import { compareWithModel, type Comparison } from './model.js';
import { counterpart, isKey, isTable, planChanges, type Plan, type Subject } from './plan.js';
import { addRule, createEnum, dropRule, quote, Recorder } from './recorder.js';

/**
 * TypeORM is good at making what is missing, but knows most things by their names alone. So what
 * has changed is found in Postgres's catalog. It is altered here, or dropped for TypeORM to make.
 */
export class MigrationBuilder extends Recorder {
  /** Why Postgres refuses the entities, if it does. Then only what is new has been found. */
  refusal: QueryFailedError | undefined;

  protected override async executeSchemaSyncOperationsInProperOrder(): Promise<void> {
    await this.renameColumns();
    const entities = [...this.entityToSyncMetadatas, ...this.viewEntityToSyncMetadatas];
    const paths = entities.map((entity) => this.runner.escapePath(entity));
    const renames = this.runner.getMemorySql().upQueries;
    const comparison = await compareWithModel(dataSourceOf(this), paths, renames);
    const subjects = entities.flatMap((entity) => this.subjectOf(entity, comparison) ?? []);
    const { enums } = comparison;
    const replaced = [...this.wantedEnums()].flatMap(([name, labels]) => {
      const actual = enums.get(name);
      return actual && !this.refusal && needsRebuilding(actual, labels) ? name : [];
    });
    const plan = planChanges(subjects, new Set(replaced));

    this.dropRules(subjects, plan);
    await this.dropViews(plan);
    await this.dropColumns(subjects, plan);
    this.alterColumns(plan, enums, replaced);
    this.dropUnusedEnums(subjects, enums, replaced);
    await this.changeTableComment();
    this.leaveEnumsAlone('added');
    await this.createNewTables();
    await this.addNewColumns();
    for (const subject of subjects) this.addKeys(subject, plan);
    await this.createNewIndices();
    await this.createNewChecks();
    await this.createNewExclusions();
    await this.createCompositeUniqueConstraints();
    await this.createForeignKeys();
    await this.createViews();
    await this.createNewViewIndices();
  }

  /** `addKeys` gives a new column its keys, with the name and the options that the entity has. */
  protected override metadataColumnsToTableColumnOptions(
    columns: EntityMetadata['columns'],
  ): TableColumnOptions[] {
    const options = super.metadataColumnsToTableColumnOptions(columns);
    return options.map((it) => ({ ...it, isPrimary: false, isUnique: false }));
  }

  private subjectOf(entity: EntityMetadata, comparison: Comparison): Subject | undefined {
    const path = this.runner.escapePath(entity);
    const actual = comparison.actual.get(path);
    const loaded = [...this.tables, ...this.views].find(
      (it) => this.runner.escapePath(it) === path,
    );
    if (comparison.wanted instanceof QueryFailedError) this.refusal = comparison.wanted;
    const wanted = comparison.wanted instanceof Map ? comparison.wanted.get(path) : actual;
    return actual && wanted && loaded && { path, entity, loaded, actual, wanted };
  }

  private dropRules(subjects: Subject[], { rules }: Plan): void {
    const all = subjects.flatMap((subject) =>
      subject.actual.rules.filter((rule) => rules.has(rule)).map((rule) => ({ subject, rule })),
    );
    // A foreign key needs the key that it refers to.
    all.sort((a, b) => Number(b.rule.kind === 'foreign') - Number(a.rule.kind === 'foreign'));
    for (const { subject, rule } of all) {
      const { path, loaded } = subject;
      const others = <T extends { name?: string }>(list: T[]): T[] =>
        list.filter(({ name }) => name !== rule.name);
      this.record([[dropRule(path, rule)], [addRule(path, rule)]]);
      if (rule.kind === 'index') loaded.indices = others(loaded.indices);
      else if (loaded instanceof Table) {
        loaded.checks = others(loaded.checks);
        loaded.exclusions = others(loaded.exclusions);
        loaded.foreignKeys = others(loaded.foreignKeys);
        loaded.uniques = others(loaded.uniques);
        if (rule.kind === 'primary') for (const column of loaded.columns) column.isPrimary = false;
      }
    }
  }

  /** A view goes before those that it reads. */
  private async dropViews({ views }: Plan): Promise<void> {
    const left = new Set(views);
    const isRead = (view: Subject): boolean =>
      [...left].some(
        (it) => it !== view && it.actual.reads.some((id) => id.startsWith(columnId(view.actual))),
      );
    for (const view of left) {
      left.delete(view);
      if (isRead(view)) left.add(view);
      else await this.runner.dropView(view.loaded.name);
    }
    this.views = this.views.filter((view) => ![...views].some(({ loaded }) => loaded === view));
  }

  private async dropColumns(subjects: Subject[], { columns, regenerated }: Plan): Promise<void> {
    this.leaveEnumsAlone('dropped');
    for (const { loaded, actual, wanted } of subjects.filter(isTable)) {
      for (const { name, generated } of actual.columns) {
        const column = (loaded as Table).findColumnByName(name) as TableColumn;
        // TypeORM knows the expression only if it made the column.
        if (generated) column.asExpression ||= generated;
        // A generated column holds on to those that it reads, so it goes before them.
        const isRemoved = generated && !wanted.columns.some((it) => it.name === name);
        if (isRemoved || regenerated.has(columnId(actual, name))) {
          await this.runner.dropColumn(loaded as Table, column);
        }
      }
    }
    this.record(...columns.flatMap(stopGenerating));
    await this.dropRemovedColumns();
  }

  private alterColumns({ columns }: Plan, enums: Map<string, Enum>, replaced: string[]): void {
    this.record(...columns.flatMap(beforeRetyping));
    for (const [name, labels] of this.wantedEnums()) {
      const actual = enums.get(name);
      if (!actual) {
        this.record([[createEnum(name, labels)], [`DROP TYPE ${name}`]]);
      } else if (replaced.includes(name)) {
        this.record(replaceEnum(name, labels));
      } else if (labels.length > actual.labels.length) {
        const moves = columns
          .filter(({ from }) => from.enum === name)
          .flatMap(({ table, from }) => moveToNewEnum(table, from));
        const [replace] = replaceEnum(name, actual.labels);
        const down = [...replace, ...moves, `DROP TYPE ${retired(name)}`];
        this.record([addLabels(name, actual, labels), down]);
      }
    }
    for (const pair of columns.filter(({ retyped }) => retyped)) {
      const old = replaced.find((name) => name === pair.from.enum);
      this.record(retype(pair, old && retired(old)));
    }
    this.record(...columns.flatMap(afterRetyping));
  }

  /** Those that only the entities' tables have held. */
  private dropUnusedEnums(subjects: Subject[], enums: Map<string, Enum>, replaced: string[]): void {
    const wanted = this.wantedEnums();
    const isOurs = (id: string): boolean =>
      subjects.some((it) => id.startsWith(columnId(it.actual)));
    for (const [name, { labels, columns }] of enums) {
      const isUnused =
        !this.refusal && !wanted.has(name) && columns.length > 0 && columns.every(isOurs);
      if (!isUnused && !replaced.includes(name)) continue;
      const old = isUnused ? name : retired(name);
      this.record([[`DROP TYPE ${old}`], [createEnum(old, labels)]]);
    }
  }

  private addKeys(subject: Subject, { rules }: Plan): void {
    const { path, entity, actual, wanted } = subject;
    const given = [
      ...entity.uniques.map(({ givenName }) => givenName),
      ...entity.primaryColumns.map(({ primaryKeyConstraintName }) => primaryKeyConstraintName),
    ];
    const rename = (from: Rule, to: Rule): string[] => [
      `ALTER TABLE ${path} RENAME CONSTRAINT ${quote(from.name)} TO ${quote(to.name)}`,
    ];
    for (const key of wanted.rules.filter(isKey)) {
      const present = counterpart(key, actual);
      if (!present || rules.has(present)) {
        this.record([[addRule(path, key)], [dropRule(path, key)]]);
      } else if (present.name !== key.name && given.includes(key.name)) {
        this.record([rename(present, key), rename(key, present)]);
      }
    }
  }
}
