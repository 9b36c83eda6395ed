export interface Statement {
  query: string;
  parameters?: unknown[];
}

/** A parameter that stands for the name of whichever database the migration runs on. */
export const CURRENT_DATABASE = Symbol('current database');

const DELETES_DATA = /\bDROP (COLUMN|TABLE)\b/;
const RENAMES = /\bRENAME COLUMN\b/;
const CONVERTS_DATA = /^ALTER TABLE .* TYPE .* USING "/;

const RISKS: [RegExp, string][] = [
  [
    DELETES_DATA,
    'This deletes data, and fails any instance of the previous release that still reads it. ' +
      'To rename a column, write RENAME COLUMN instead:',
  ],
  [CONVERTS_DATA, 'This converts each value, and may round it or drop a part of it:'],
  [RENAMES, 'This is a guess, and fails any instance of the previous release:'],
  [
    /^ALTER TABLE (?!.*\b(DEFAULT|GENERATED|SERIAL|BIGSERIAL)\b).* (ADD ".*|SET) NOT NULL/,
    'This fails if the table has rows with no value for the column. Give it a default, or fill it first:',
  ],
];

/** The body of a migration's `up` or `down`. */
export function asCode(statements: Statement[]): string {
  const calls = statements.map(({ query, parameters }) => {
    // A default value or a comment can hold anything, and must stay text in the template literal.
    const sql = query.replaceAll(/\\|`|\$\{/g, '\\$&');
    const values = parameters?.map((value) =>
      value === CURRENT_DATABASE ? 'await runner.getCurrentDatabase()' : JSON.stringify(value),
    );
    return `await runner.query(\`${sql}\`${values ? `, [${values.join()}]` : ''});`;
  });
  return calls.join('\n');
}

/**
 * Under `npm run dev` a migration runs as soon as it exists, before anyone has read it. One that is
 * empty would then never run again, and one that loses data could not be undone, so they throw.
 * So does one that failed when it was tried, which outside a transaction would be left half done.
 */
export function holdOf(
  up: Statement[],
  name: string,
  failure?: string,
): { code: string; advice: string } | undefined {
  const stop = (reason: string): string => `throw new Error('The migration ${name} ${reason}');\n`;
  if (up.length === 0) return { code: stop('is not written yet'), advice: 'Write its statements.' };
  if (failure !== undefined) {
    return {
      code: stop('failed when it was tried. Mend it, then remove this throw'),
      advice: `It fails as it is: ${failure}\nMend it, then remove the throw.`,
    };
  }
  const has = (pattern: RegExp): boolean => up.some(({ query }) => pattern.test(query));
  // A guessed rename to a column of another type may well be two columns that share nothing.
  const converts = has(CONVERTS_DATA) || (has(RENAMES) && has(/ ALTER COLUMN .* TYPE /));
  if (!has(DELETES_DATA) && !converts) return undefined;
  const risk = has(DELETES_DATA) ? 'deletes' : 'converts';
  return {
    code: stop(`${risk} data. Check it, then remove this throw`),
    advice: 'Check its statements, then remove the throw.',
  };
}

/** What passes on an empty database, and loses data or fails on a real one. */
export function warnings(statements: Statement[]): string[] {
  return RISKS.flatMap(([pattern, warning]) => {
    const found = statements.map(({ query }) => query).filter((query) => pattern.test(query));
    return found.length > 0 ? [`Warning. ${warning}`, ...found].join('\n  ') : [];
  });
}
