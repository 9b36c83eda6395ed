import { randomUUID } from 'node:crypto';
import { currentContext } from '@app/platform/app';
import { getIntrospectionQuery } from 'graphql';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { freePort } from '../../libs/cli/src/stack/ports.js';
import { type App, type Library, lockTables, startGateway, startLibrary } from './fixtures/apps.js';
import { bookById } from './fixtures/books.js';
import { connect, post } from './fixtures/client.js';

const RENAME = 'mutation ($input: RenameInput!) { rename(input: $input) { title } }';
const BOOK = 'query ($id: ID!) { book(id: $id) { title reviews(last: 1) { number } } }';
const times = (count: number, text: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => text(index)).join(' ');

let library: Library;
let gateway: App;
let id: string;
const ask = (query: string, variables?: object) => post(gateway.url, query, variables);

beforeAll(async () => {
  library = await startLibrary();
  [id] = await library.addBooks(100);
  gateway = await library.startGateway();
});

describe('composition', () => {
  test.each([1, 100])(
    '%i books with fields of both services cost four statements',
    async (first) => {
      library.books.statements.length = library.reviews.statements.length = 0;
      const { data } = await ask(
        `{ books(first: ${first}) { nodes { chapters { note } a: reviews(last: 1) { number } b: reviews { number } } } }`,
      );
      expect(data.books.nodes).toHaveLength(first);
      expect(data.books.nodes.at(-1)).toMatchObject({ a: [{ number: 3 }], b: { length: 3 } });
      expect([library.books.statements.length, library.reviews.statements.length]).toEqual([3, 1]);
    },
  );

  test('it starts with no service at all', async () => {
    const { url } = await startGateway({ 'services.json': '{}' });
    expect((await post(url, '{ __typename }')).data).toEqual({ __typename: 'Query' });
    expect((await fetch(`${url}/graphql`)).headers.get('content-type')).toContain('text/html');
  });

  test('schemas that clash stop the boot, with the reason', async () => {
    const clash = { 'apps/reviews/schema.graphql': 'type Query { me: Int }' };
    await expect(library.startGateway({}, clash)).rejects.toThrow(/do not compose.*Query\.me/s);
  });

  test('an unknown key in services.json stops the boot, and is named', async () => {
    const files = { 'services.json': '{ "shop": { "port": 1, "path": ["/shop"] } }' };
    await expect(startGateway(files)).rejects.toThrow(/services\.json.*"path".*shop/s);
  });

  test('a wrong address stops the boot, naming its setting', async () => {
    await expect(library.startGateway({ BOOKS_URL: 'books:4001' })).rejects.toThrow('BOOKS_URL');
  });
});

describe('errors', () => {
  test('a service that is down nulls its own fields and shows no address', async () => {
    const port = await freePort();
    const { url } = await library.startGateway({ REVIEWS_URL: `http://127.0.0.1:${port}` });
    const { data, errors } = await post(url, BOOK, { id });
    expect(data).toEqual({ book: { title: `Title ${id}`, reviews: null } });
    expect(errors).toMatchObject([
      {
        message: 'The reviews service is unavailable',
        path: ['book', 'reviews'],
        extensions: { code: 'SERVICE_UNAVAILABLE' },
      },
    ]);
    expect(JSON.stringify(errors)).not.toMatch(new RegExp(`127\\.0|${port}|ECONN`));
  });

  test('a service that is slow nulls its own fields', async () => {
    const { url } = await library.startGateway({ SERVICE_TIMEOUT: '2s' });
    const lock = await lockTables(library, 'reviews');
    const { data, errors } = await post(url, BOOK, { id }).finally(lock.release);
    expect(data).toEqual({ book: { title: `Title ${id}`, reviews: null } });
    expect(errors).toMatchObject([{ extensions: { code: 'SERVICE_TIMEOUT', service: 'reviews' } }]);
  });

  test('an unexpected error shows a code and a path, and nothing else', async () => {
    for (const { url } of [gateway, library.books]) {
      const { errors } = await post(url, `{ book(id: "${id}") { broken } }`);
      expect(errors).toMatchObject([
        { message: 'Internal server error', path: ['book', 'broken'] },
      ]);
      expect(errors[0].extensions).toEqual({ code: 'INTERNAL_SERVER_ERROR' });
    }
  });

  test('invalid input names the field', async () => {
    const { errors } = await ask(RENAME, { input: { id, title: 'x', tags: ['ok', 'too long'] } });
    expect(errors).toMatchObject([
      {
        message: expect.stringMatching(/^input\.tags\[1\]: /),
        extensions: { code: 'BAD_USER_INPUT', field: 'input.tags[1]' },
      },
    ]);
  });

  test.each([
    ['title: 7', 'input.title'],
    ['title: "x", tags: ["ok", 7]', 'input.tags[1]'],
    ['tags: []', 'input'],
  ])('a literal with %s names %s', async (fields, field) => {
    const { errors } = await ask(`mutation { rename(input: { id: 1, ${fields} }) { id } }`);
    expect(errors).toMatchObject([
      { message: expect.stringContaining(`${field}: `), extensions: { field } },
    ]);
  });

  test("an error in another service's field has the path of its item", async () => {
    const down = await library.startGateway({
      REVIEWS_URL: `http://127.0.0.1:${await freePort()}`,
    });
    for (const { url } of [gateway, down]) {
      const { errors } = await post(
        url,
        '{ books(first: 2) { nodes { reviews(last: -1) { number } } } }',
      );
      expect(errors.map(({ path }: any) => path)).toEqual(
        [0, 1].map((index) => ['books', 'nodes', index, 'reviews']),
      );
    }
  });

  test.each([
    ['2026-02-30T08:00:00Z', 'the date 2026-02-30 does not exist'],
    ['2026-13-01 08:00+0200', 'the date 2026-13-01 does not exist'],
    ['2026-03-01T24:30:00Z', 'the time of day 24:30:00 does not exist'],
    ['2026-03-01T08:00:00+25:00', 'offset .25:00 does not exist'],
    ['2026-03-01T08:00:00', 'ISO 8601 time with a zone'],
    [1, 'ISO 8601'],
  ])('%j is no DateTime, as a variable or a literal', async (at, cause) => {
    const answers = [
      await ask(RENAME, { input: { id, title: 'x', at } }),
      await ask(
        `mutation { rename(input: { id: "${id}", title: "x", at: ${JSON.stringify(at)} }) { id } }`,
      ),
    ];
    const extensions = { code: 'BAD_USER_INPUT' };
    expect(answers.map(({ errors }) => errors)).toMatchObject([
      [{ message: expect.stringMatching(`"input.at".*${cause}`), extensions }],
      [{ message: expect.stringMatching(`^input.at: .*${cause}`), extensions }],
    ]);
  });

  test("a resolver's ApiError arrives whole", async () => {
    const { errors } = await ask(RENAME, { input: { id: randomUUID(), title: 'x' } });
    expect(errors).toMatchObject([
      { message: 'No such book', extensions: { code: 'NOT_FOUND', field: 'input.id' } },
    ]);
  });

  test.each([
    ['{ book(', 'GRAPHQL_PARSE_FAILED'],
    ['{ nothing }', 'GRAPHQL_VALIDATION_FAILED'],
    ['{ ...A } fragment A on Query { ...A }', 'GRAPHQL_VALIDATION_FAILED'],
    ['{ _entities(representations: []) { __typename } }', 'GRAPHQL_VALIDATION_FAILED'],
    [BOOK, 'BAD_USER_INPUT'],
    ['query A { me } query B { me }', 'BAD_REQUEST'],
    ['subscription { bookUpdated(id: "1") { id } }', 'BAD_REQUEST'],
  ])('%s is refused as %s', async (query, code) => {
    expect(await ask(query)).toMatchObject({ status: 400, errors: [{ extensions: { code } }] });
  });

  test.each([
    ['application/json', '{"query":', 'not JSON'],
    ['application/json', '[{"query":"{ me }"}]', 'A list of requests'],
    ['application/json', '{"query":"{ me }","variables":"{}"}', '"variables" must be an object'],
    ['application/json', '{"query":"{ me }","operationName":"Me"}', 'no operation named "Me"'],
    ['text/plain', '{"query":"{ me }"}', 'Content-Type'],
  ])('a body of %s holding %s is a bad request', async (type, body, cause) => {
    const response = await fetch(`${gateway.url}/graphql`, {
      method: 'POST',
      headers: { 'content-type': type },
      body,
    });
    expect(response.status).toBe(400);
    expect(await response.json()).toMatchObject({
      errors: [{ message: expect.stringContaining(cause), extensions: { code: 'BAD_REQUEST' } }],
    });
  });
});

test("a resolver has its client's context, by HTTP and by socket", async () => {
  const seen = [];
  vi.spyOn(bookById, 'load').mockImplementation(async () => void seen.push(currentContext()));

  await post(gateway.url, BOOK, { id }, { tenant: 'acme', 'x-correlation-id': '7', other: 'no' });
  connect(gateway.url).subscribe(BOOK, { id });

  const generated = { 'x-correlation-id': expect.stringMatching(/^[\da-f-]{36}$/) };
  await expect.poll(() => seen).toEqual([{ tenant: 'acme', 'x-correlation-id': '7' }, generated]);
});

describe('limits', () => {
  const nested = (depth: number) =>
    `{ book(id: "${id}") { ${'itself { '.repeat(depth - 2)} id ${'}'.repeat(depth)}`;
  const aliased = (count: number) => `{ ${times(count, (index) => `a${index}: __typename`)} }`;
  const tagged = (count: number) => ({
    input: { id, title: `Title ${id}`, tags: Array(count).fill('a') },
  });
  const doubling = `{ ...F0 } ${times(40, (n) => `fragment F${n} on Query { ...F${n + 1} ...F${n + 1} }`)}`;
  const COSTLY =
    'query ($n: Int) { books(first: 100) { nodes { ...R } } } fragment R on Book { reviews(last: $n) { number } }';

  const cases: [limit: string, how: string, request: () => [string, object?]][] = [
    ['body', 'padding', () => ['{ me }', { padding: 'x'.repeat(1024 * 1024) }]],
    ['tokens', 'directives', () => [`{ me ${'@a '.repeat(10_000)} }`]],
    ['nesting', 'brackets', () => [`{ book(id: ${'['.repeat(9000)}`]],
    [
      'nesting',
      'variables',
      () => ['{ me }', JSON.parse(`${'{"a":'.repeat(40)}1${'}'.repeat(40)}`)],
    ],
    ['depth', 'fields', () => [nested(21)]],
    [
      'depth',
      'fragments',
      () => [
        `{ book(id: 1) { ...F0 } } ${times(20, (n) => `fragment F${n} on Book { itself { ...F${n + 1} } }`)}`,
      ],
    ],
    ['selections', 'fragments that double', () => [doubling]],
    ['aliases', 'aliases', () => [aliased(101)]],
    ['repeats', 'one field', () => [`{ ${'me '.repeat(31)} }`]],
    ['repeats', 'an unused fragment', () => [`{ me } fragment F on Query { ${'me '.repeat(31)} }`]],
    ['list', 'a variable', () => [RENAME, tagged(1001)]],
    [
      'list',
      'a literal',
      () => [
        `mutation { rename(input: { id: 1, title: "", tags: [${'"a" '.repeat(1001)}] }) { id } }`,
      ],
    ],
    ['list', 'an argument', () => [`{ book(id: 1) { reviews(last: 1001) { number } } }`]],
    ['cost', 'lists in lists', () => [COSTLY, { n: 500 }]],
  ];

  test.each(cases)(
    '%s, exceeded by %s, is named and reaches no service',
    async (limit, _, request) => {
      library.books.statements.length = 0;
      const { status, errors } = await ask(...request());
      expect(status).toBe(limit === 'body' ? 413 : 400);
      expect(errors).toMatchObject([{ extensions: { code: 'LIMIT_EXCEEDED', limit } }]);
      expect(errors[0].message).toMatch(new RegExp(`${limit}.* ${errors[0].extensions.max} `));
      if (limit === 'list') expect(errors[0].message).toMatch(/^"(input.tags|tags|reviews)"/);
      expect(library.books.statements).toEqual([]);
    },
  );

  test('requests at the limits are answered, and so is introspection', async () => {
    const answers = await Promise.all([
      ask(nested(20)),
      ask(aliased(100)),
      ask(`{ ${'me '.repeat(30)} }`),
      ask(RENAME, tagged(1000)),
      ask(COSTLY, { n: 490 }),
      ask(getIntrospectionQuery({ inputValueDeprecation: true, specifiedByUrl: true })),
    ]);
    expect(answers.map(({ status, errors }) => errors ?? status)).toEqual(Array(6).fill(200));
  });

  test('a socket has the same limits, and one on its operations', async () => {
    const { subscribe } = connect(gateway.url);
    const deep = subscribe(nested(21));
    await expect.poll(() => deep.failure).toMatchObject([{ extensions: { limit: 'depth' } }]);

    const streams = Array.from({ length: 101 }, () =>
      subscribe(`subscription { bookUpdated(id: "${id}") { id } }`),
    );
    await expect
      .poll(() => streams[100]!.failure)
      .toMatchObject([{ extensions: { limit: 'operations' } }]);
    await expect.poll(() => streams.filter(({ events }) => events.length > 0).length).toBe(100);
  });

  test('a message over the body limit closes its socket, and fills no log', async () => {
    const logged = vi.spyOn(console, 'error');
    const stream = connect(gateway.url).subscribe('{ me }', { padding: 'x'.repeat(1024 * 1024) });
    await expect.poll(() => stream.failure?.code).toBe(1009);
    expect(logged).not.toHaveBeenCalled();
  });
});
