// The gateway checks tokens against a key server over HTTP. Only the date is moved.
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import ms, { type StringValue } from 'ms';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { startGateway } from './fixtures/apps.js';
import { connect, post } from './fixtures/client.js';

const keyNamed = async (kid: string) => {
  const { privateKey, publicKey } = await generateKeyPair('ES256');
  return { kid, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
};
const [old, next] = [await keyNamed('old'), await keyNamed('next')];
const signedBy = async ({ kid, privateKey }: { kid: string; privateKey: any }, alg = 'ES256') => {
  const token = new SignJWT({ iss: 'issuer', aud: 'api' })
    .setExpirationTime('10m')
    .setProtectedHeader({ alg, kid });
  return { authorization: `Bearer ${await token.sign(privateKey)}` };
};
const publish =
  (...keys: (typeof old)[]): RequestListener =>
  (_, response) =>
    response.end(JSON.stringify({ keys: keys.map(({ jwk }) => jwk) }));
const OUTAGES: [string, RequestListener][] = [
  ['answers 500', (_, response) => response.writeHead(500).end()],
  ['answers with a page', (_, response) => response.end('<h1>Maintenance</h1>')],
  ['drops the connection', (request) => request.socket.destroy()],
];
const pass = (time: StringValue) => vi.setSystemTime(Date.now() + ms(time));
afterEach(() => void vi.useRealTimers());

async function startWithKeys(env = {}) {
  const answer = vi.fn(publish(old));
  const server = createServer(answer).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const AUTH_JWKS_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/keys`;
  const { url } = await startGateway(
    { 'services.json': '{}' },
    { AUTH_MODE: 'jwt', AUTH_ISSUER: 'issuer', AUTH_AUDIENCE: 'api', AUTH_JWKS_URL, ...env },
  );
  const statusOf = async (key: typeof old) =>
    (await post(url, '{ __typename }', {}, await signedBy(key))).status;
  return { url, answer, statusOf };
}

test('only tokens signed by its keys pass', async () => {
  const { url, statusOf } = await startWithKeys();
  expect([await statusOf(old), await statusOf({ ...next, kid: 'old' })]).toEqual([200, 401]);
  const signedWithPublicText = await signedBy(
    { kid: 'old', privateKey: Buffer.from(JSON.stringify(old.jwk)) },
    'HS256',
  );
  expect((await post(url, '{ __typename }', {}, signedWithPublicText)).status).toBe(401);
  const stream = connect(url, await signedBy(old)).subscribe('{ __typename }');
  await expect.poll(() => stream.events).toHaveLength(1);
});

test('a new key works within 30 s, and a withdrawn one stops within 10 minutes', async () => {
  const { answer, statusOf } = await startWithKeys();
  pass('0s');
  expect(await statusOf(old)).toBe(200);
  answer.mockImplementation(publish(old, next));
  expect([await statusOf(next), await statusOf(next)]).toEqual([401, 401]);
  expect(answer).toHaveBeenCalledOnce();
  pass('31s');
  expect([await statusOf(next), await statusOf(old)]).toEqual([200, 200]);

  answer.mockImplementation(publish(next));
  pass('11m');
  await expect.poll(() => statusOf(old)).toBe(401);
  expect(await statusOf(next)).toBe(200);
  expect(answer).toHaveBeenCalledTimes(3);
});

test.each(OUTAGES)('while it %s, known keys work for a day', async (_, fail) => {
  const { url, answer, statusOf } = await startWithKeys();
  expect(await statusOf(old)).toBe(200);
  answer.mockImplementation(fail);
  pass('23h');
  // A key that is not known may be a new one, so its token is not called bad.
  expect([await statusOf(old), await statusOf(next), await statusOf(old)]).toEqual([200, 503, 200]);
  expect(answer).toHaveBeenCalledTimes(2);

  pass('61m');
  const { status, errors } = await post(url, '{ __typename }', {}, await signedBy(old));
  const text = JSON.stringify(errors);
  expect([status, text]).toEqual([503, expect.stringMatching(/key server.*SERVICE_UNAVAILABLE/)]);
  expect(text).not.toContain('127.0.0.1');
  const stream = connect(url, await signedBy(old)).subscribe('{ __typename }');
  await expect
    .poll(() => stream.failure)
    .toMatchObject({ code: 1013, reason: expect.stringContaining('key server') });

  answer.mockImplementation(publish(next));
  pass('3s');
  expect([await statusOf(next), await statusOf(old)]).toEqual([200, 401]);
});

test('AUTH_JWKS_MAX_AGE sets how long they work', async () => {
  const { answer, statusOf } = await startWithKeys({ AUTH_JWKS_MAX_AGE: '1m' });
  expect(await statusOf(old)).toBe(200);
  answer.mockImplementation(OUTAGES[0]![1]);
  pass('2m');
  expect(await statusOf(old)).toBe(503);
});

test('a slow answer holds up no known key, and is used when it comes', async () => {
  const { answer, statusOf } = await startWithKeys();
  expect(await statusOf(old)).toBe(200);
  answer.mockImplementation(() => {});
  pass('11m');
  const waiting = statusOf(next);
  expect(await Promise.all([statusOf(old), statusOf(old)])).toEqual([200, 200]);
  expect(answer).toHaveBeenCalledTimes(2);
  publish(next)(...answer.mock.lastCall!);
  expect([await waiting, await statusOf(old)]).toEqual([200, 401]);
});

test('a server that never answers is given up on', async () => {
  const { answer, statusOf } = await startWithKeys();
  answer.mockImplementation(() => {});
  expect(await statusOf(old)).toBe(503);
});
