import type { StatementPool } from '../../database/statement-pool.js';

/** A table with no more rows than this is counted exactly, however large it once grew. */
export const EXACT_ROWS = 5000;
/** So is one with no more pages than this. Of a larger one, this many pages are read. */
const PAGES = 500;

/** One of the library's tables, as `sampleRows` reads it. */
export interface SampledTable {
  name: string;
  columns: string;
  /** The columns of an index. */
  order: string;
  /**
   * Queries for a bounded number of rows that an estimate must not pass over, each with `ctid` and
   * `columns`. A sample alone would miss a few rows among very many.
   */
  always?: string[];
}

export interface Sample {
  /** A query for the table's `columns` and a `weight`: how many rows each of its rows stands for. */
  rows: string;
  isExact: boolean;
  /** The table's size. */
  pages: number;
}

/**
 * Stands in for a table in a count, at a cost that stops growing with the table. It is the whole
 * table while that is small, and beyond that pages at even steps through it.
 *
 * @example
 * const { rows } = await sampleRows(pool, { name: 'delayed_job', columns: 'type', order: 'type' });
 * await pool.run({ text: `SELECT type, sum(weight) FROM (${rows}) AS it GROUP BY type` });
 */
export async function sampleRows(pool: StatementPool, table: SampledTable): Promise<Sample> {
  const { name, columns, order, always = [] } = table;
  const from = `waybill.${name}`;
  const [size] = await pool.run<{ pages: number; hasMany: boolean }>({
    name: `size of ${name}`,
    text: `
      SELECT pages, pages > ${PAGES} AND (
        SELECT true FROM ${from} ORDER BY ${order} OFFSET ${EXACT_ROWS} LIMIT 1
      ) IS NOT NULL AS "hasMany"
      FROM (SELECT (pg_relation_size('${from}') / current_setting('block_size')::int)::int AS pages) AS it`,
  });
  const { pages = 0, hasMany = false } = size ?? {};
  if (!hasMany) {
    // A table keeps its size when it has drained, and then only its index finds the rows cheaply.
    const all =
      pages > PAGES ? `ORDER BY ${order} LIMIT ${EXACT_ROWS}` : "WHERE ctid >= '(0,0)' OFFSET 0";
    return { rows: `SELECT ${columns}, 1 AS weight FROM ${from} ${all}`, isExact: true, pages };
  }

  // Jobs that came together lie together, so even steps err far less than TABLESAMPLE's random ones.
  const step = Math.ceil(pages / PAGES);
  const certain = [`SELECT ctid, ${columns} FROM ${from} WHERE false`, ...always];
  const rows = `
    WITH certain AS MATERIALIZED (${certain.map((query) => `(${query})`).join(' UNION ')})
    SELECT *, 1 AS weight FROM certain
    UNION ALL
    SELECT on_page.*, ${step} FROM generate_series(${step >> 1}, ${pages - 1}, ${step}) AS page, LATERAL (
      SELECT ctid, ${columns} FROM ${from}
      WHERE ctid >= format('(%s,0)', page)::tid AND ctid < format('(%s,0)', page + 1)::tid OFFSET 0
    ) AS on_page
    WHERE ctid NOT IN (SELECT ctid FROM certain)`;
  return { rows, isExact: false, pages };
}
