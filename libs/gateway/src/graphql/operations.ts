import { checkNumbers, exactLiterals, formatError } from '@app/platform/graphql/server';
import { Injectable } from '@nestjs/common';
import {
  type DocumentNode,
  type FormattedExecutionResult,
  getOperationAST,
  getVariableValues,
  GraphQLError,
  type GraphQLFormattedError,
  type GraphQLSchema,
  type OperationTypeNode,
  parse,
  separateOperations,
  specifiedRules,
  validate,
} from 'graphql';
import { z } from 'zod';
import { checkCost } from '../limits/cost.js';
import { checkSelections } from '../limits/selections.js';
import { checkLists, checkNesting, checkText } from '../limits/sizes.js';
import { overStatedLimit } from '../limits/stated-limits.js';
import { nameInputs } from './name-inputs.js';
import { Supergraph } from './supergraph.js';

const CACHED_DOCUMENTS = 200;
const MAX_CACHED_LENGTH = 5000;
const RULES = [...specifiedRules, exactLiterals];

const requestSchema = z.object(
  {
    query: z.string('"query" must be the text of a GraphQL document'),
    operationName: z.string('"operationName" must be text').nullish(),
    // Not z.record, whose copy would not be the object that `checkNumbers` knows.
    variables: z
      .custom<Record<string, unknown>>(z.core.util.isPlainObject, '"variables" must be an object')
      .nullish(),
  },
  'Send one object with a "query". A list of requests is not supported',
);

type Request = z.output<typeof requestSchema>;

export interface Operation {
  type: OperationTypeNode;
  schema: GraphQLSchema;
  document: DocumentNode;
  operationName?: string;
  variableValues: Record<string, unknown>;
}

/** Turns a request into an operation that is valid and within limits, for HTTP and WebSocket alike. */
@Injectable()
export class Operations {
  private readonly documents = new Map<string, DocumentNode>();

  constructor(private readonly supergraph: Supergraph) {}

  /** The operation, or the reasons for refusing it. */
  prepare(request: unknown): Operation | GraphQLError[] {
    const parsed = requestSchema.safeParse(request);
    if (parsed.error) return parsed.error.issues.flatMap(({ message }) => badRequest(message));
    try {
      return this.check(parsed.data);
    } catch (error) {
      if (!(error instanceof GraphQLError)) throw error;
      return withCode('GRAPHQL_PARSE_FAILED', [this.tighterLimit(parsed.data, error) ?? error]);
    }
  }

  private tighterLimit(request: Request, { extensions }: GraphQLError): GraphQLError | undefined {
    if (extensions.limit !== 'list' && extensions.limit !== 'cost') return undefined;
    const document = parse(request.query);
    const chosen = separateOperations(document)[request.operationName ?? ''] ?? document;
    return overStatedLimit(this.supergraph.schema, chosen, request.variables ?? {});
  }

  private check(data: Request): Operation | GraphQLError[] {
    const { schema } = this.supergraph;
    const variableValues = data.variables ?? {};
    // Each check bounds the work of the steps after it, and of explaining a refusal.
    checkNesting(variableValues);
    const document = this.documents.get(data.query) ?? this.compile(data.query);
    if (Array.isArray(document)) return document;
    const operationName = data.operationName || undefined;
    const operation = getOperationAST(document, operationName);
    if (!operation) {
      return badRequest(
        operationName
          ? `"query" has no operation named "${operationName}"`
          : '"query" has several operations, so "operationName" must name the one to run',
      );
    }
    if (!schema.getRootType(operation.operation))
      return badRequest(`The API has no ${operation.operation}`);

    checkLists(variableValues);
    const inexact = checkNumbers(schema, operation, variableValues);
    if (inexact.length > 0) return inexact;
    const variables = getVariableValues(
      schema,
      operation.variableDefinitions ?? [],
      variableValues,
      { maxErrors: 10 },
    );
    if (variables.errors) return withCode('BAD_USER_INPUT', variables.errors);
    checkCost(schema, document, operation, variables.coerced);
    return { type: operation.operation, schema, document, operationName, variableValues };
  }

  private compile(query: string): DocumentNode | GraphQLError[] {
    checkText(query);
    const document = parse(query);
    checkSelections(document);
    const errors = validate(this.supergraph.schema, document, RULES, { maxErrors: 10 });
    if (errors.length > 0) {
      nameInputs(document, errors);
      return withCode('GRAPHQL_VALIDATION_FAILED', errors);
    }

    if (this.documents.size === CACHED_DOCUMENTS) this.documents.clear();
    if (query.length <= MAX_CACHED_LENGTH) this.documents.set(query, document);
    return document;
  }
}

export function formatErrors(errors: readonly GraphQLError[]): GraphQLFormattedError[] {
  return errors.map((error) => formatError(error.toJSON(), error));
}

export function formatResult(result: {
  data?: FormattedExecutionResult['data'];
  errors?: readonly GraphQLError[];
}): FormattedExecutionResult {
  return { data: result.data, errors: result.errors && formatErrors(result.errors) };
}

export function badRequest(message: string): GraphQLError[] {
  return withCode('BAD_REQUEST', [new GraphQLError(message)]);
}

function withCode(code: string, errors: readonly GraphQLError[]): GraphQLError[] {
  for (const error of errors) error.extensions.code ??= code;
  return [...errors];
}
