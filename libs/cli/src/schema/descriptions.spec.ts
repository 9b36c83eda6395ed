import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { differOnlyInPaging, undescribed } from './descriptions.js';

it('names what no service describes', () => {
  const owner = `
    type Query { "Books." books(first: Int, "Which." kind: Kind): [Book] }
    "A book." type Book { "Its id." id: ID, " " title: String }
    enum Kind { "Long." NOVEL POEM }
    "New." input NewBook { title: String }`;
  const other = 'schema { query: Query } type Book { id: ID, stars: Int }';
  expect(undescribed([owner, other]).sort()).toEqual([
    'Book.stars',
    'Book.title',
    'Kind',
    'Kind.POEM',
    'NewBook.title',
    'Query.books(first:)',
  ]);
});

it("finds nothing missing in a generated service's schema", () => {
  const template = readFileSync('libs/cli/templates/service/schema.graphql.template', 'utf8');
  expect(undescribed([template.replaceAll(/\{\{\w+\}\}/g, 'X')])).toEqual([]);
});

it("lets a schema file keep an earlier release's words for paging, and nothing else", () => {
  const file = 'type PageInfo { endCursor: String } type Query { books("Few." first: Int): Int }';
  const reworded = file.replace('Few.', 'Not many.').replace('endCursor', '"The end." endCursor');
  expect(differOnlyInPaging(reworded, file)).toBe(true);
  for (const changed of [file.replace('books', '"Mine." books'), file.replace('Int', 'ID'), '<<<'])
    expect(differOnlyInPaging(changed, file)).toBe(false);
  expect(differOnlyInPaging(file, undefined)).toBe(false);
});
