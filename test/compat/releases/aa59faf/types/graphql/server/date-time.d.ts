import { type GraphQLSchema } from 'graphql';
export declare function parseDatesStrictly(schema: GraphQLSchema, as: 'date' | 'text'): GraphQLSchema;
