import type { DataSource } from 'typeorm';

/** A manager, a query runner, a query builder, an entity's metadata or a schema builder. */
interface Holder {
  dataSource?: DataSource;
  connection?: DataSource;
}

/** TypeORM 0.3 calls it `connection`, a name that TypeORM 1 deprecates. */
export function dataSourceOf(holder: object): DataSource {
  return ((holder as Holder).dataSource ?? (holder as Holder).connection) as DataSource;
}

export function setDataSource(holder: object, dataSource: DataSource): void {
  (holder as Holder)['dataSource' in holder ? 'dataSource' : 'connection'] = dataSource;
}
