import { readFileSync } from 'node:fs';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../libs/cli/src/stack/ports.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { type Library, startBooks, startLibrary } from './fixtures/apps.js';
import { connect, post } from './fixtures/client.js';

let library: Library;
let id: string;
let rename: string;

beforeAll(async () => {
  library = await startLibrary();
  [id] = await library.addBooks(1);
  rename = `rename(input: { id: "${id}", title: "New" }) { id }`;
});

test("a generated service that is down takes no other service's answer with it", async () => {
  const schema = readFileSync('libs/cli/templates/service/schema.graphql.template', 'utf8')
    .replaceAll('{{Name}}', 'Desk')
    .replaceAll(/\{\{\w+\}\}/g, 'desk');
  const { url } = await library.startGateway(
    { DESK_URL: `http://127.0.0.1:${await freePort()}` },
    {
      'services.json': JSON.stringify({ books: { port: 1 }, desk: { port: 2 } }),
      'apps/desk/schema.graphql': schema,
    },
  );
  const down = (field: string) => [
    { path: [field], extensions: { code: 'SERVICE_UNAVAILABLE', service: 'desk' } },
  ];

  expect(await post(url, '{ deskItems { nodes { id } } books { nodes { id } } }')).toMatchObject({
    data: { deskItems: null, books: { nodes: [{ id }] } },
    errors: down('deskItems'),
  });
  expect(
    await post(url, `mutation { ${rename} createDeskItem(input: { title: "A" }) { id } }`),
  ).toMatchObject({
    data: { rename: { id }, createDeskItem: null },
    errors: down('createDeskItem'),
  });
});

test('a service whose database is down is named, and its address is not', async () => {
  const database = await TcpProxy.start(Number(new URL(library.env.DATABASE_URL).port));
  onTestFinished(() => database.close());
  const books = await startBooks({ DATABASE_URL: database.route(library.env.DATABASE_URL) });
  onTestFinished(books.close);
  const { url } = await library.startGateway({ BOOKS_URL: books.url });
  database.cut();
  const message = 'The books service cannot use its database';
  const extensions = { code: 'SERVICE_UNAVAILABLE', service: 'books' };
  const errorsOf = async (query: string) => (await post(url, query)).errors;

  expect(await errorsOf(`{ book(id: "${id}") { title } }`)).toEqual([
    expect.objectContaining({ message, path: ['book'], extensions }),
  ]);
  expect(await errorsOf('{ books { nodes { id } } }')).toMatchObject([{ message, extensions }]);
  // The connection may have broken after Postgres had the COMMIT.
  expect(await errorsOf(`mutation { ${rename} }`)).toMatchObject([
    { extensions: { ...extensions, outcomeUnknown: true } },
  ]);
  const { events } = connect(url).subscribe(`subscription { bookUpdated(id: "${id}") { id } }`);
  await expect.poll(() => events).toMatchObject([{ errors: [{ message, extensions }] }]);
  database.restore();
});
