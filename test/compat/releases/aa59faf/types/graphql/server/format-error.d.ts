import { type GraphQLFormattedError } from 'graphql';
export declare const INTERNAL = "INTERNAL_SERVER_ERROR";
export declare function formatError(formatted: GraphQLFormattedError, error: unknown): GraphQLFormattedError;
