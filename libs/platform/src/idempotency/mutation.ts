import type { ExecutionContext } from '@nestjs/common';

// What is used of graphql's types, by shape, because an app need not have that package.

export interface OutputType {
  name?: string;
  /** Of a list, or of a type that is not null. */
  ofType?: OutputType;
  getFields?(): Record<string, { type: OutputType } | undefined>;
  serialize?(value: unknown): unknown;
  parseValue?(value: unknown): unknown;
}

export interface MutationInfo {
  fieldName: string;
  path: { key: string | number };
  returnType: OutputType;
  schema: {
    getType(name: string): OutputType | undefined;
    /** Of a union or an interface. Any other type has none. */
    getPossibleTypes(type: OutputType): readonly OutputType[];
  };
}

export function mutationOf(context: ExecutionContext): { args: object; info: MutationInfo } {
  const [, args, , info] = context.getArgs<[unknown, object, unknown, MutationInfo]>();
  return { args, info };
}
