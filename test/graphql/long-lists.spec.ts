// The gateway takes a list with no `first` or `last` for 10 items. This one has 2,500.
import { beforeAll, expect, test, vi } from 'vitest';
import { type App, type Library, lockTables, startLibrary } from './fixtures/apps.js';
import { notesOfBook } from './fixtures/books.js';
import { connect, post } from './fixtures/client.js';

let library: Library;
let gateway: App;
let long: string;

const ask = (query: string) => post(gateway.url, query);
const notesRead = () => vi.spyOn(notesOfBook, 'load');
const chapters = (aliases: number) =>
  Array.from({ length: aliases }, (_, n) => `c${n}: chapters { number note }`).join(' ');

beforeAll(async () => {
  library = await startLibrary();
  [long] = await library.addBooks(1);
  await library.db.query('INSERT INTO chapters SELECT $1, generate_series(3, 2500)', [long]);
  gateway = await library.startGateway();
});

test('a long list is counted by its service, which refuses to go past the cost limit', async () => {
  const read = notesRead();
  const refusal = { extensions: { code: 'LIMIT_EXCEEDED', limit: 'cost', max: 100_000 } };

  const { errors } = await ask(`{ book(id: "${long}") { ${chapters(90)} } }`);
  expect(errors[0]).toMatchObject(refusal);
  expect(read.mock.calls.length).toBeLessThan(10_000);

  const query = `subscription { bookUpdated(id: "${long}") { ${chapters(90)} } }`;
  const watching = connect(gateway.url).subscribe(query);
  await expect.poll(() => watching.events[0]?.errors[0]).toMatchObject(refusal);
});

test('a long list is answered in turns, between which other work runs', async () => {
  const read = notesRead();
  const seen = new Set<number>();
  const look = setInterval(() => seen.add(read.mock.calls.length));

  const { data } = await ask(`{ book(id: "${long}") { ${chapters(4)} } }`);
  clearInterval(look);
  expect(data.book.c3).toHaveLength(2500);
  expect([...seen].filter((calls) => calls > 2000 && calls < 9000)).not.toEqual([]);
});

test('a long list is not worked on once its client has left', async () => {
  const read = notesRead();
  const requests = [];
  library.books.app.getHttpServer().on('request', ({ method }, response) => {
    if (method === 'POST') requests.push(vi.spyOn(response, 'end') && response);
  });
  const lock = await lockTables(library, 'chapters');
  const client = new AbortController();
  const asking = fetch(`${gateway.url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ query: `{ book(id: "${long}") { ${chapters(4)} } }` }),
    signal: client.signal,
  });
  await expect.poll(lock.waiting).toEqual(['chapters']);

  client.abort();
  await expect(asking).rejects.toThrow('aborted');
  await expect.poll(() => requests[0].destroyed).toBe(true);
  await lock.release();
  await expect.poll(() => requests[0].end).toHaveBeenCalled();
  expect(read.mock.calls.length).toBeLessThan(100);
});
