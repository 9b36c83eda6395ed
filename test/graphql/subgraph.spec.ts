import { randomUUID } from 'node:crypto';
import { defineLoader, Lookahead, rowLoader } from '@app/platform/graphql';
import { Module } from '@nestjs/common';
import { Query, Resolver } from '@nestjs/graphql';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { type Library, lockTables, startLibrary, startSubgraph } from './fixtures/apps.js';
import { Book, bookById, BooksModule, Chapter, chaptersOfBook } from './fixtures/books.js';
import { post } from './fixtures/client.js';
import { lastReviews } from './fixtures/reviews.js';

const ENTITIES = `query ($keys: [_Any!]!) { _entities(representations: $keys) { ... on Book { title chapters { number } } } }`;
const keysOf = (ids: unknown[]) => ({ keys: ids.map((id) => ({ __typename: 'Book', id })) });

let library: Library;
let ids: [string, ...string[]];
const ask = (query: string, variables?: object) => post(library.books.url, query, variables);
const tablesRead = () =>
  library.books.statements.map((sql) => /FROM "(\w+)"/.exec(sql)![1]!).toSorted();

beforeAll(async () => {
  library = await startLibrary();
  ids = await library.addBooks(100);
});
beforeEach(() => void (library.books.statements.length = 0));

describe('loaders', () => {
  test.each([1, 100])('%i books with chapters and notes cost three statements', async (first) => {
    const { data } = await ask(`{ books(first: ${first}) { nodes { chapters { number note } } } }`);
    const chapters = [
      { number: 1, note: null },
      { number: 2, note: 'A note' },
    ];
    expect(data.books.nodes).toEqual(Array.from({ length: first }, () => ({ chapters })));
    expect(tablesRead()).toEqual(['books', 'chapters', 'notes']);
  });

  test.each([
    ['malformed', "x'; --\0"],
    ['missing', randomUUID()],
    ['of the wrong type', { nested: true }],
  ])('one of 50 keys is %s: the other 49 are answered', async (_, bad) => {
    const keys: unknown[] = ids.slice(0, 50);
    const { data, errors } = await ask(ENTITIES, keysOf(keys.with(20, bad)));
    expect(errors).toBeUndefined();
    expect(data._entities.map((book: any) => book?.title ?? null)).toEqual(
      keys.map((id, index) => (index === 20 ? null : `Title ${String(id)}`)),
    );
    expect(tablesRead()).toEqual(['books', 'chapters']);
  });

  test('a key matches as it would in SQL, and one that the column cannot hold matches nothing', async () => {
    expect(await bookById.load(library.db, ids[0].toUpperCase())).toMatchObject({ id: ids[0] });
    const byNumber = rowLoader(Chapter, 'number');
    const chapters = await Promise.all(
      ['02', 2 ** 31, 1.5].map((key) => byNumber.load(library.db, key)),
    );
    expect(chapters.map((chapter) => chapter?.number)).toEqual([2, undefined, undefined]);
    expect(await rowLoader(Book, 'title').load(library.db, 'a\0b')).toBeNull();
  });

  test('a batch function that throws at once fails every caller, and the service lives', async () => {
    const { data, errors } = await ask('{ books(first: 3) { nodes { broken } } }');
    expect(data.books.nodes).toEqual([{ broken: null }, { broken: null }, { broken: null }]);
    expect(errors.map(({ path }: any) => path[2])).toEqual([0, 1, 2]);
    expect((await ask('{ me }')).data).toEqual({ me: 'anonymous' });
  });

  test('the last rows of many keys, in several sizes, come oldest first from one statement', async () => {
    const sizes = [0, 1, 2, 1000, undefined];
    const lists = await Promise.all(
      ids.map((id) => Promise.all(sizes.map((last) => lastReviews.load(library.db, id, { last })))),
    );
    expect(lists).toEqual(
      ids.map((bookId) =>
        [[], [3], [2, 3], [1, 2, 3], [3]].map((numbers) =>
          numbers.map((number) => ({ bookId, number })),
        ),
      ),
    );
    expect(library.books.statements).toHaveLength(1);
    await expect(lastReviews.load(library.db, ids[0], { last: 1001 })).rejects.toThrow(
      /^last: .*1000/,
    );
  });

  test('a loader of your own gets each valid key once', async () => {
    const batches: string[][] = [];
    const lengths = defineLoader(z.string().min(2), async (_, keys) => {
      batches.push(keys);
      return new Map([['ab', 2]]);
    });
    const values = await Promise.all(
      ['ab', 'a', 'abc', 'ab'].map((key) => lengths.load(library.db, key)),
    );
    expect(values).toEqual([2, null, null, 2]);
    expect(batches).toEqual([['ab', 'abc']]);
  });

  test('in a transaction, a loader sees what the transaction has written', async () => {
    const [id] = await library.addBooks(1);
    await library.db.transaction(async (tx) => {
      expect(await chaptersOfBook.load(tx, id)).toHaveLength(2);
      await tx.insert(Chapter, { bookId: id, number: 3 });
      expect(await chaptersOfBook.load(tx, id)).toHaveLength(3);
      expect(await chaptersOfBook.load(library.db, id)).toHaveLength(2);
    });
  });

  test('no cached row crosses two requests that overlap', async () => {
    const [id] = await library.addBooks(1);
    const lock = await lockTables(library, 'chapters');
    const first = ask(`{ book(id: "${id}") { title chapters { number } } }`);
    await expect.poll(lock.waiting).toEqual(['chapters']);
    await library.db.update(Book, id, { title: 'Changed' });
    const second = await ask(`{ book(id: "${id}") { title } }`);
    await lock.release();
    await first;
    expect(second.data.book.title).toBe('Changed');
  });

  test("a mutation's answer shows no row from before it", async () => {
    const [id] = await library.addBooks(1);
    const rename = (title: string) =>
      `${title}: rename(input: { id: "${id}", title: "${title}" }) { itself { title } }`;
    const { data } = await ask(`mutation { ${rename('a')} ${rename('b')} }`);
    expect(data).toEqual({ a: { itself: { title: 'a' } }, b: { itself: { title: 'b' } } });
  });
});

describe('lookahead', () => {
  const book = (selection: string, rest = '') =>
    `query ($id: ID!, $no: Boolean = false) { book(id: $id) { id @skip(if: $no) ${selection} } } ${rest}`;

  async function readsWhileLocked(
    tables: string,
    expected: string[],
    query: string,
    variables: object,
  ) {
    const lock = await lockTables(library, tables);
    library.books.statements.length = 0;
    const answer = ask(query, variables);
    await expect.poll(lock.waiting, { timeout: 20_000 }).toEqual(expected).finally(lock.release);
    expect((await answer).errors).toBeUndefined();
  }

  test.each([
    ['plain fields', book('chapters { note }')],
    ['aliases', book('a: chapters { number } b: chapters { text: note }')],
    ['fragments', book('...A', 'fragment A on Book { chapters { ... on Chapter { note } } }')],
    ['a field selected in two parts', book('chapters { number } chapters { note }')],
    ['a variable in @skip', book('chapters @skip(if: $no) { note @include(if: true) }')],
  ])('three levels are read at the same time, and once, through %s', async (_, query) => {
    const tables = ['books', 'chapters', 'notes'];
    await readsWhileLocked(tables.join(), tables, query, { id: ids[0] });
    expect(library.books.statements.filter((sql) => sql.includes('"row"'))).toHaveLength(3);
  });

  test('a field starts the level below it for a whole page', async () => {
    const query = '{ books { nodes { chapters { note } } } }';
    await readsWhileLocked('chapters, notes', ['chapters', 'notes'], query, {});
  });

  test('an entity reference starts its fields', async () => {
    await readsWhileLocked('books, chapters', ['books', 'chapters'], ENTITIES, keysOf(ids));
  });

  test.each([
    [book('title'), ['books']],
    [book('chapters: title'), ['books']],
    [book('chapters { note: number }'), ['books', 'chapters']],
    [book('chapters @include(if: $no) { note }'), ['books']],
    [book('chapters { number note @skip(if: true) }'), ['books', 'chapters']],
    [book('...A @include(if: $no)', 'fragment A on Book { chapters { note } }'), ['books']],
  ])('nothing unselected is loaded: %s', async (query, tables) => {
    expect((await ask(query, { id: ids[0] })).errors).toBeUndefined();
    expect(tablesRead()).toEqual(tables);
  });

  test('a path that the schema lacks stops the boot', async () => {
    @Resolver()
    class Misspelt {
      @Query(() => Book)
      @Lookahead('id', { chapterz: chaptersOfBook })
      anyBook() {}
    }
    @Module({ providers: [Misspelt] })
    class MisspeltModule {}
    await expect(startSubgraph([BooksModule, MisspeltModule], library.env)).rejects.toThrow(
      '@Lookahead on Misspelt.anyBook names "chapterz", but Book has no field "chapterz"',
    );
  });
});

describe('pagination', () => {
  const PAGE = `query ($first: Int, $after: String) { books(first: $first, after: $after) { nodes { id } pageInfo { hasNextPage endCursor } } }`;

  test('every row comes once, in order, while rows are inserted and times tie within a millisecond', async () => {
    await library.db.query(
      `UPDATE books SET added_at = timestamptz '2020-01-01' + (ascii(id::text) % 3) * interval '1 microsecond'`,
    );
    const expected = await library.db.query('SELECT id FROM books ORDER BY added_at DESC, id DESC');
    const seen = [];
    let pageInfo = { hasNextPage: true, endCursor: null };
    while (pageInfo.hasNextPage) {
      const { books } = (await ask(PAGE, { first: 30, after: pageInfo.endCursor })).data;
      seen.push(...books.nodes);
      pageInfo = books.pageInfo;
      await library.addBooks(1);
    }
    expect(seen).toEqual(expected);
  });

  test.each([
    [{ first: 101 }, 'first', /100/],
    [{ first: -1 }, 'first', /0/],
    [{ after: 'nonsense' }, 'after', /not a cursor/],
    [{ after: Buffer.from('["never","\\u0000"]').toString('base64url') }, 'after', /not a cursor/],
  ])('%j is refused by name', async (variables, field, message) => {
    expect((await ask(PAGE, variables)).errors).toMatchObject([
      { message: expect.stringMatching(message), extensions: { code: 'BAD_USER_INPUT', field } },
    ]);
  });
});
