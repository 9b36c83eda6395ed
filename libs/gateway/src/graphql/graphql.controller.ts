import { callerHeaders, stringifyExactly } from '@app/platform/graphql/server';
import { execute } from '@graphql-tools/executor';
import { Controller, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { type ExecutionResult, type GraphQLError, OperationTypeNode } from 'graphql';
import { refusalStatus } from './media-types.js';
import { badRequest, formatErrors, formatResult, Operations } from './operations.js';
import type { OperationContext } from './subgraph-client.js';

/** Queries and mutations. Only JSON by POST, which a browser never sends to another site unasked. */
@Controller('graphql')
export class GraphqlController {
  constructor(private readonly operations: Operations) {}

  @Post()
  async run(@Req() request: Request, @Res() response: Response): Promise<void> {
    if (request.is('application/json') === false) {
      return refuse(response, badRequest('Send the body with "Content-Type: application/json"'));
    }
    const operation = this.operations.prepare(request.body);
    if (Array.isArray(operation)) return refuse(response, operation);
    if (operation.type === OperationTypeNode.SUBSCRIPTION) {
      return refuse(
        response,
        badRequest('Subscribe over a WebSocket, with the graphql-ws protocol'),
      );
    }
    const contextValue: OperationContext = {
      authorization: request.headers.authorization,
      callerHeaders: callerHeaders(request.headers),
    };
    if (operation.type === OperationTypeNode.QUERY) contextValue.signal = untilLeft(response);
    const result = (await execute({ ...operation, contextValue })) as ExecutionResult;
    response.status(200).send(stringifyExactly(formatResult(result)));
  }
}

function untilLeft(response: Response): AbortSignal {
  const left = new AbortController();
  response.once('close', () => response.writableFinished || left.abort());
  return left.signal;
}

function refuse(response: Response, errors: GraphQLError[]): void {
  const isMalformed = errors.some(({ extensions }) => extensions.code === 'BAD_REQUEST');
  response
    .status(isMalformed ? 400 : refusalStatus(response.req))
    .json({ errors: formatErrors(errors) });
}
