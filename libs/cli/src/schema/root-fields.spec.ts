import { expect, it } from 'vitest';
import { nonNullRootFields } from './root-fields.js';

it('names the queries and mutations that cannot be null', () => {
  const books = `
    type Query { count: Int!, books: [Book!], book(id: ID!): Book }
    type Subscription { bookUpdated: Book! }
    type Book { id: ID! }`;
  const reviews = 'extend type Query { count: Int! } type Mutation { review: [Int]! }';
  expect(nonNullRootFields([books, reviews])).toEqual(['Query.count', 'Mutation.review']);
});
