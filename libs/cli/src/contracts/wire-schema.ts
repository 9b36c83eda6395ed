import { int64 } from '@app/platform/topic';
import { z } from 'zod';

/** The part of JSON Schema, draft 7, that zod writes, and two facts that it cannot state. */
export interface Schema {
  $ref?: string;
  definitions?: Record<string, Schema>;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  propertyNames?: Schema;
  items?: Schema | Schema[];
  additionalItems?: Schema | boolean;
  /** Of the types that are read, the only one that is written. */
  'x-written-as'?: string;
  /** A value that does not fit is replaced and not refused, as with `.catch()`. */
  'x-has-fallback'?: boolean;
  [keyword: string]: unknown;
}

/** The JSON that a zod schema reads. A `.refine()` is code, so it does not show. */
export function wireSchema(schema: z.ZodType): Schema {
  const { $schema: _, ...wire } = z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => {
      if (zodSchema === int64.in) jsonSchema['x-written-as'] = 'string';
      if (zodSchema._zod.def.type === 'catch') jsonSchema['x-has-fallback'] = true;
    },
  });
  return wire as Schema;
}
