import { randomUUID } from 'node:crypto';
import { Changes } from '@app/platform/graphql';
import { beforeAll, expect, test, vi } from 'vitest';
import { type App, type Library, startBooks, startLibrary } from './fixtures/apps.js';
import { Book, Chapter } from './fixtures/books.js';
import { connect, post } from './fixtures/client.js';
import { lastReviews, Review } from './fixtures/reviews.js';

const WATCH = `subscription ($id: ID!) { bookUpdated(id: $id) { title chapters { number } reviews(last: 1) { number } } }`;

let library: Library;
let gateway: App;

beforeAll(async () => {
  library = await startLibrary();
  gateway = await library.startGateway();
});

async function rename(id: string, title: string, { url }: App = library.books) {
  const query = 'mutation ($input: RenameInput!) { rename(input: $input) { id } }';
  expect((await post(url, query, { input: { id, title } })).errors).toBeUndefined();
}

async function watchNewBook({ url } = gateway) {
  const [id] = await library.addBooks(1);
  const client = connect(url);
  const stream = client.subscribe(WATCH, { id });
  await expect.poll(() => stream.events).toHaveLength(1);
  return { id, client, stream, latest: () => stream.events.at(-1).data?.bookUpdated };
}

const watchedRows = ({ app }: App) => app.get(Changes)['watches'].size;

test('a change on another instance arrives, and no field of either service goes stale', async () => {
  const other = await startBooks(library.env);
  const { id, latest } = await watchNewBook();
  expect(latest()).toMatchObject({ title: `Title ${id}`, reviews: [{ number: 3 }] });

  for (const number of [4, 5]) {
    await library.db.insert(Chapter, { bookId: id, number });
    await library.db.insert(Review, { bookId: id, number });
    await rename(id, `Edition ${number}`, other);
    await expect.poll(() => latest().title).toBe(`Edition ${number}`);
    expect([latest().chapters.at(-1), ...latest().reviews]).toEqual([{ number }, { number }]);
  }
});

test('a change that rolls back, or is to another row, sends nothing', async () => {
  const { id, stream, latest } = await watchNewBook();
  const rolledBack = library.db.transaction(async (tx) => {
    await library.books.app.get(Changes).announce(tx, Book, id);
    throw new Error('undone');
  });
  await expect(rolledBack).rejects.toThrow('undone');
  await rename((await library.addBooks(1))[0], 'Another');
  await rename(id, 'Last');
  await expect.poll(() => latest().title).toBe('Last');
  expect(stream.events).toHaveLength(2);
});

test('a subscription ends when its row is deleted, and waits for a row that is still to come', async () => {
  const [{ id, stream }, later] = [await watchNewBook(), randomUUID()];
  const waiting = connect(gateway.url).subscribe(WATCH, { id: later });
  await expect.poll(() => watchedRows(library.books)).toBe(2);
  await library.db.transaction(async (tx) => {
    await tx.delete(Book, id);
    await tx.insert(Book, { id: later, title: 'New' });
    for (const it of [id, later]) await library.books.app.get(Changes).announce(tx, Book, it);
  });
  await expect.poll(() => stream.completed).toBe(true);
  await expect
    .poll(() => waiting.events)
    .toMatchObject([{ data: { bookUpdated: { title: 'New' } } }]);
  expect([stream.events.length, waiting.completed]).toEqual([1, false]);
});

test('a subscription ends if its row was deleted while it moved to another instance', async () => {
  const instances = [await startBooks(library.env), await startBooks(library.env)];
  const BOOKS_URL = instances.map(({ url }) => url).join();
  const { id, stream } = await watchNewBook(await library.startGateway({ BOOKS_URL }));
  await library.db.delete(Book, id);
  await instances.find((it) => watchedRows(it) > 0)!.close();
  await expect.poll(() => stream.completed).toBe(true);
  expect(stream.events).toHaveLength(1);
});

test('a change made while notifications were cut off still arrives', async () => {
  const { id, latest } = await watchNewBook();
  await library.db.update(Book, id, { title: 'Unannounced' });
  await library.db.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'waybill notifications'`);
  await expect.poll(() => latest().title).toBe('Unannounced');
});

test('a client that stops reading gets the newest state later, and not a queue of all', async () => {
  const { id, client, stream, latest } = await watchNewBook();
  const witness = connect(library.books.url).subscribe(
    `subscription { bookUpdated(id: "${id}") { id } }`,
  );
  await expect.poll(() => witness.events).toHaveLength(1);
  client.socket().pause();

  // Each change is seen through before the next, so only a full socket can make them merge.
  const changes = 150;
  for (let change = 1; change <= changes; change++) {
    await library.db.transaction(async (tx) => {
      await tx.query(`UPDATE books SET title = $1 || repeat(' ', 1000000) WHERE id = $2`, [
        change,
        id,
      ]);
      await library.books.app.get(Changes).announce(tx, Book, id);
    });
    await expect.poll(() => witness.events.length, { interval: 1 }).toBeGreaterThan(change);
    // Stands in for the answer to a ping, which a paused client cannot read.
    client.socket().pong();
  }
  client.socket().resume();
  await expect.poll(() => Number(latest().title)).toBe(changes);
  expect(stream.events.length).toBeLessThan(changes * 0.75);
});

test('leaving, or losing the socket, frees the watch in the service', async () => {
  await expect.poll(() => watchedRows(library.books)).toBe(0);
  const [left, lost] = [await watchNewBook(), await watchNewBook()];
  // This one has had no event yet.
  lost.client.subscribe(WATCH, { id: randomUUID() });
  await expect.poll(() => watchedRows(library.books)).toBe(3);
  left.stream.leave();
  lost.client.socket().terminate();
  await expect.poll(() => watchedRows(library.books)).toBe(0);
});

test('a subscription moves on when its instance stops, and ends clearly when all have', async () => {
  const instances = [await startBooks(library.env), await startBooks(library.env)];
  const BOOKS_URL = instances.map(({ url }) => url).join();
  const { id, stream, latest } = await watchNewBook(
    await library.startGateway({ BOOKS_URL, SERVICE_TIMEOUT: '2s' }),
  );
  const [attached, spare] = instances.toSorted((a, b) => watchedRows(b) - watchedRows(a));

  await library.db.update(Book, id, { title: 'Missed' });
  await attached!.close();
  await expect.poll(() => latest().title).toBe('Missed');

  await spare!.close();
  await expect.poll(() => stream.completed).toBe(true);
  expect(stream.events.at(-1).errors).toMatchObject([
    { extensions: { code: 'SERVICE_UNAVAILABLE' } },
  ]);
});

test("another service's fields come back after its outage, with no change to prompt them", async () => {
  const [id] = await library.addBooks(1);
  const load = vi.spyOn(lastReviews, 'load').mockRejectedValue(new Error('Postgres is down'));
  const stream = connect(gateway.url).subscribe(WATCH, { id });
  await expect.poll(() => load.mock.calls.length).toBeGreaterThan(1);
  load.mockRestore();
  await expect
    .poll(() => stream.events)
    .toMatchObject([
      { data: { bookUpdated: { reviews: null } }, errors: [{ path: ['bookUpdated', 'reviews'] }] },
      { data: { bookUpdated: { reviews: [{ number: 3 }] } } },
    ]);
  expect(stream.events[1].errors).toBeUndefined();
});

test('a malformed id is an error that names it', async () => {
  const stream = connect(gateway.url).subscribe(WATCH, { id: 'nonsense' });
  await expect.poll(() => stream.completed).toBe(true);
  expect(stream.events).toMatchObject([
    { errors: [{ extensions: { code: 'BAD_USER_INPUT', field: 'id' } }] },
  ]);
});

test('a gateway that stops tells its subscribers', async () => {
  const stopping = await library.startGateway();
  const { stream } = await watchNewBook(stopping);
  await stopping.close();
  await expect.poll(() => stream.failure?.code).toBe(1001);
});
