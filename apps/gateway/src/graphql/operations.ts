import { formatError } from '@app/platform/graphql/server';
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
  validate,
} from 'graphql';
import { z } from 'zod';
import { checkCost } from '../limits/cost.js';
import { checkSelections } from '../limits/selections.js';
import { checkText, checkVariables } from '../limits/sizes.js';
import { nameInputs } from './name-inputs.js';
import { Supergraph } from './supergraph.js';

const CACHED_DOCUMENTS = 200;
const MAX_CACHED_LENGTH = 5000;

const requestSchema = z.object({
  query: z.string(),
  operationName: z.string().nullish(),
  variables: z.record(z.string(), z.unknown()).nullish(),
});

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
    try {
      return this.check(request);
    } catch (error) {
      if (error instanceof GraphQLError) return withCode('GRAPHQL_PARSE_FAILED', [error]);
      throw error;
    }
  }

  private check(request: unknown): Operation | GraphQLError[] {
    const { schema } = this.supergraph;
    const { data } = requestSchema.safeParse(request);
    if (!data)
      return badRequest('Send application/json with "query" as text and "variables" as an object');

    const document = this.documents.get(data.query) ?? this.compile(data.query);
    if (Array.isArray(document)) return document;
    const operationName = data.operationName || undefined;
    const operation = getOperationAST(document, operationName);
    if (!operation) return badRequest('"operationName" must name one of the operations in "query"');
    if (!schema.getRootType(operation.operation))
      return badRequest(`The API has no ${operation.operation}`);

    const variableValues = data.variables ?? {};
    checkVariables(variableValues);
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

  /** Each check bounds the work of the step after it. */
  private compile(query: string): DocumentNode | GraphQLError[] {
    checkText(query);
    const document = parse(query);
    checkSelections(document);
    const errors = validate(this.supergraph.schema, document, undefined, { maxErrors: 10 });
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
