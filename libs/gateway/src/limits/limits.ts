import { GraphQLError } from 'graphql';

export const LIMITS = {
  body: 1024 * 1024,
  tokens: 20_000,
  nesting: 32,
  depth: 20,
  selections: 1000,
  aliases: 100,
  repeats: 30,
  list: 1000,
  cost: 100_000,
  operations: 100,
};

export type Limits = typeof LIMITS;
type Limit = keyof Limits;

const UNITS: Record<Limit, string> = {
  body: 'bytes',
  tokens: 'names, values and punctuation marks in a document',
  nesting: 'brackets inside one another',
  depth: 'fields inside one another',
  selections: 'fields and fragments in a document, with its fragments written out',
  aliases: 'aliases in a document',
  repeats: 'selections of the same field in the same place',
  list: 'items in a list',
  cost: 'values that the answer may hold; ask for fewer items or fields',
  operations: 'operations at a time on one socket',
};

/** A process runs one gateway, which calls this before it starts. */
export function setLimits(limits: Partial<Limits>): void {
  for (const [name, value = LIMITS[name as Limit]] of Object.entries(limits)) {
    if (!Object.hasOwn(LIMITS, name)) {
      throw new TypeError(
        `There is no limit "${name}". The limits are ${Object.keys(LIMITS).join(', ')}.`,
      );
    }
    if (!Number.isSafeInteger(value) || value < 1) {
      throw new TypeError(`The limit "${name}" must be a whole number from 1, not ${value}.`);
    }
    LIMITS[name as Limit] = value;
  }
}

export function limitExceeded(limit: Limit, subject = 'The request'): GraphQLError {
  const max = LIMITS[limit];
  return new GraphQLError(`${subject} is over the ${limit} limit of ${max} ${UNITS[limit]}`, {
    extensions: { code: 'LIMIT_EXCEEDED', limit, max },
  });
}

export function enforce(limit: Limit, value: number, subject?: string): void {
  if (value > LIMITS[limit]) throw limitExceeded(limit, subject);
}
