// What a handler can do wrong with its job's transaction, and what it is told then.

const LEVELS = ['READ UNCOMMITTED', 'READ COMMITTED', 'REPEATABLE READ', 'SERIALIZABLE'];
const ENDS = /^\s*(COMMIT|END|ABORT|ROLLBACK(?!.*\bTO\b))\b/is;

/** The clause that gives a transaction this level. */
export function isolationClause(level: string | undefined): string {
  if (!level) return '';
  if (LEVELS.includes(level)) return ` ISOLATION LEVEL ${level}`;
  throw new TypeError(`"${level}" is no isolation level. Use one of ${LEVELS.join(', ')}.`);
}

/** A handler's own COMMIT would pass the fence, and its ROLLBACK would undo its neighbours. */
export function endsTransaction(sql: string): Error | undefined {
  if (!ENDS.test(sql)) return undefined;
  return new Error(
    "A handler cannot end its job's transaction. Return to commit, or throw to roll back.",
  );
}

export function endedEarly(): Error {
  return new Error(
    'The transaction ended before its handler did. It may have sat idle for longer than ' +
      'DATABASE_IDLE_TRANSACTION_TIMEOUT: make slow calls before job.transaction(), not in it.',
  );
}
