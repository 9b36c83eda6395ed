import type { ApolloServerPlugin } from '@apollo/server';
import { type ExecutionArgs, type ExecutionResult, getOperationAST } from 'graphql';
import { checkNumbers, noteLongNumbers } from '../server/exact-numbers.js';

/** Refuses an HTTP request whose variables have lost digits. */
export const checkNumbersPlugin: ApolloServerPlugin = {
  requestDidStart: () =>
    Promise.resolve({
      didResolveOperation: ({ schema, operation, request: { variables, http } }) => {
        if (http?.method === 'GET') {
          noteLongNumbers(variables, new URLSearchParams(http.search).get('variables') ?? '', []);
        }
        const [error] = checkNumbers(schema, operation, variables);
        if (!error) return Promise.resolve();
        error.extensions.http = { status: 400 };
        return Promise.reject(error);
      },
    }),
};

/** The same for an operation on a socket. `run` is GraphQL's `execute` or `subscribe`. */
export function checkingNumbers<Result>(
  run: (args: ExecutionArgs) => Result,
): (args: ExecutionArgs) => Result | ExecutionResult {
  return (args) => {
    const operation = getOperationAST(args.document, args.operationName);
    const errors = checkNumbers(args.schema, operation, args.variableValues);
    return errors.length > 0 ? { errors } : run(args);
  };
}
