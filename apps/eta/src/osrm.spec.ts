import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { PermanentError, RetryLater } from '@app/platform/jobs';
import { expect, it, onTestFinished } from 'vitest';
import { fetchLegs } from './osrm.js';

const waypoints = [
  { lat: 59.437, lon: 24.7536 },
  { lat: 0.0000001, lon: -1 },
];

async function ask(
  listener: RequestListener,
  { path = '', signal = new AbortController().signal } = {},
) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  return fetchLegs(`http://127.0.0.1:${port}${path}`, waypoints, signal);
}

const failureFor = (status: number, body: string, headers = {}) =>
  ask((_, response) => response.writeHead(status, headers).end(body)).catch((error) => error);

it.each([
  ['', '', '?'],
  ['/osrm/', '/osrm', '?'],
  ['/osrm?key=k', '/osrm', '?key=k&'],
])('asks the server at "%s" for a route, longitude first', async (path, prefix, query) => {
  const requests: unknown[] = [];
  const route = { duration: 61.5, distance: 900, legs: [{ duration: 61.5, steps: [] }] };
  const legs = await ask(
    (request, response) => {
      requests.push(request.url);
      response.end(JSON.stringify({ code: 'Ok', routes: [route], waypoints: [] }));
    },
    { path },
  );
  expect(legs).toEqual([61.5]);
  expect(requests).toEqual([
    `${prefix}/route/v1/driving/24.753600,59.437000;-1.000000,0.000000${query}overview=false`,
  ]);
});

it.each(['NoRoute', 'NoSegment', 'TooBig'])('gives up at once on %s', async (code) => {
  const error = await failureFor(400, JSON.stringify({ code }));
  expect(error).toBeInstanceOf(PermanentError);
  expect(error.message).toContain(code);
});

it.each([
  [{ 'retry-after': '3' }, 3000],
  [{ 'retry-after': '86400' }, 600_000],
  [{}, 10_000],
])('waits when rate limited with %j', async (headers, delayMs) => {
  const error = await failureFor(429, '{"message":"Too Many Requests"}', headers);
  expect(error).toBeInstanceOf(RetryLater);
  expect(error).toMatchObject({ delayMs });
});

it.each([
  [502, '<h1>Bad Gateway</h1>', 'HTTP 502'],
  [400, '<h1>Bad Request</h1>', 'HTTP 400'],
  [200, '<h1>Sign in</h1>', 'OSRM route'],
  [200, '{"code":"Ok","routes":[]}', 'OSRM route'],
  [200, '{"code":"Ok","routes":[{"legs":[]}]}', 'OSRM route'],
])('leaves HTTP %i with %s to be retried', async (status, body, message) => {
  const error = await failureFor(status, body);
  expect(error.constructor).toBe(Error);
  expect(error.message).toContain(message);
});

it('names the reason when the connection breaks', async () => {
  await expect(ask((request) => request.socket.destroy())).rejects.toThrow(
    'Cannot reach the routing server: other side closed',
  );
});

it("hangs up when the job's signal aborts", async () => {
  const job = new AbortController();
  await expect(ask(() => job.abort(), { signal: job.signal })).rejects.toThrow('aborted');
});
