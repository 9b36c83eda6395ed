import type { EntityManager } from 'typeorm';
import { libraryQuery } from '../../database/library-query.js';
import type { Hint } from '../job.js';
import type { TimerChange } from '../timers.js';
import { HINT_COLUMNS } from './columns.js';

const CHANGE = {
  name: 'change timers',
  text: `SELECT ${HINT_COLUMNS} FROM waybill.change_timers($1, $2)`,
};

/** Makes the changes in order. Returns the groups that lost a timer which had already joined them. */
export function changeTimers(tx: EntityManager, changes: TimerChange[]): Promise<Hint[]> {
  const rows = changes.map(({ key, names, keep = false, job }) => ({ key, names, keep, ...job }));
  const running = new Set([...new Set(changes.map((it) => it.running))].flat());
  return libraryQuery<Hint>(tx, CHANGE, [JSON.stringify(rows), [...running]]);
}
