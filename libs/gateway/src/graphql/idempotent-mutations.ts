import {
  clientHeaders,
  IDEMPOTENCY_KEY,
  IDEMPOTENT_DIRECTIVE,
  IDEMPOTENT_QUERY,
} from '@app/platform/graphql/server';
import {
  type DocumentNode,
  type FormattedExecutionResult,
  getOperationAST,
  Kind,
  OperationTypeNode,
  parse,
} from 'graphql';

/** The mutations that a service's schema marks with `@idempotent`. */
export function idempotentIn(schema: string | undefined): Set<string> {
  const fields = (schema ? parse(schema).definitions : []).flatMap((it) =>
    (it.kind === Kind.OBJECT_TYPE_DEFINITION || it.kind === Kind.OBJECT_TYPE_EXTENSION) &&
    it.name.value === 'Mutation'
      ? (it.fields ?? [])
      : [],
  );
  const marked = fields.filter(({ directives }) =>
    directives?.some(({ name }) => name.value === IDEMPOTENT_DIRECTIVE),
  );
  return new Set(marked.map(({ name }) => name.value));
}

/** Whether a part of an operation is one such mutation, with a key. Stitching sends each by itself. */
export function actsOnce(
  document: DocumentNode,
  callerHeaders: Record<string, string> | undefined,
  idempotent: ReadonlySet<string>,
): boolean {
  const operation = idempotent.size > 0 ? getOperationAST(document) : undefined;
  if (operation?.operation !== OperationTypeNode.MUTATION) return false;
  const fields = operation.selectionSet.selections
    .map((it) => (it.kind === Kind.FIELD ? it : undefined))
    .filter((it) => it?.name.value !== '__typename');
  const [first] = fields;
  const keys = new Set(fields.map((it) => (it?.alias ?? it?.name)?.value));
  if (!first || keys.size > 1 || !idempotent.has(first.name.value)) return false;
  return Boolean(clientHeaders(callerHeaders ?? {})[IDEMPOTENCY_KEY]);
}

/** Whether an instance has run nothing, because it would ignore the key. */
export function refusesForm({ errors }: FormattedExecutionResult): boolean {
  const { code, reason } = errors?.[0]?.extensions ?? {};
  return code === 'BAD_REQUEST' && reason === IDEMPOTENT_QUERY;
}

export function isStillRunning({ errors }: FormattedExecutionResult): boolean {
  const { code, outcomeUnknown } = errors?.[0]?.extensions ?? {};
  return code === 'CONFLICT' && outcomeUnknown === true;
}

/** A repeat's own refusal, as for a token that has expired since, says nothing of the first try. */
export function afterLostTry(result: FormattedExecutionResult): FormattedExecutionResult {
  const errors = result.errors?.map((error) =>
    (error.path?.length ?? 0) > 1 || error.extensions?.committed
      ? error
      : { ...error, extensions: { ...error.extensions, outcomeUnknown: true } },
  );
  return { ...result, errors };
}
