import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { expect, onTestFinished, test, vi } from 'vitest';
import { JWT, tokenFor } from '../workspace.js';
import { button, desk, open, page, region, startGateway } from './page.js';

async function signIn(text: string) {
  await page.getByLabel('access token').fill(text);
  await button('Open the console').click();
}

/** Has the page read again now, as it does when its tab comes into view. */
const readAgain = () => page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");

async function startGuarded(env: object, gatewayEnv = {}) {
  const instance = await desk.start(env);
  const url = await instance.app.getUrl();
  const gateway = await startGateway({ desk: url }, { ...env, ...gatewayEnv });
  onTestFinished(instance.stop);
  onTestFinished(gateway.stop);
  await open('', gateway.url);
}

async function keyNamed(kid: string) {
  const { privateKey, publicKey } = await generateKeyPair('ES256');
  const token = await new SignJWT({ scope: 'ops', sub: 'ada', iss: 'test', aud: 'test' })
    .setProtectedHeader({ alg: 'ES256', kid })
    .setExpirationTime('1h')
    .sign(privateKey);
  return { token, jwk: { ...(await exportJWK(publicKey)), kid } };
}

test('it asks for a token with the ops scope, says what is wrong with another, and signs out at once', async () => {
  await startGuarded(JWT);
  await signIn('my pässword');
  await page.getByText('It is not a JWT').waitFor();
  await signIn((await tokenFor('ops')).replace(/[^.]+$/, 'A'.repeat(43)));
  await page.getByText('It is not signed with a key that this gateway trusts').waitFor();
  await signIn(await tokenFor('ops', '1h ago'));
  await page.getByText('It has expired').waitFor();
  await signIn(await tokenFor('read'));
  await page.getByText('The token lacks the scope "ops"').waitFor();
  await signIn(`"Bearer ${await tokenFor('ops')}" `);
  await region('Origins of desk').getByText('2 instances').waitFor();

  // As with a frozen gateway, no request is answered from here on.
  await page.route('**/console/api/**', () => undefined);
  onTestFinished(() => page.unrouteAll());
  await button('Sign out').click();
  await page.getByLabel('access token').waitFor();
  expect(await page.innerText('body')).not.toContain('desk');
});

test('it names a key server that is down, and follows its keys as they rotate', async () => {
  const [old, next] = await Promise.all([keyNamed('old'), keyNamed('next')]);
  let published: object[] | undefined;
  const held: (() => void)[] = [];
  const server = createServer((_, response) => {
    const answer = () => void response.end(JSON.stringify({ keys: published }));
    if (published) answer();
    else held.push(answer);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const AUTH_JWKS_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/keys`;
  const { AUTH_SECRET: _, ...claims } = JWT;
  // The gateway learns of each change at once, and the service only when its keys are due.
  await startGuarded({ ...claims, AUTH_JWKS_URL }, { AUTH_JWKS_MAX_AGE: '1ms' });
  const alerts = () => page.getByRole('alert').allInnerTexts();

  await signIn(old.token);
  await page.getByRole('alert').waitFor();
  expect(await alerts()).toEqual([expect.stringMatching(/^The key server is down\./)]);
  published = [old.jwk];
  for (const answer of held) answer();
  await readAgain();
  await region('Origins of desk').getByText('2 instances').waitFor();

  published = [next.jwk];
  await readAgain();
  await page.getByText('It is not signed with a key that this gateway trusts').waitFor();
  await signIn(next.token);
  await expect.poll(alerts).toEqual([expect.stringMatching(/^The token is refused by desk\./)]);
  expect(await page.innerText('body')).not.toContain('2 instances');
  // The service runs in this process, and reads keys for an unknown one once in 30 s.
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 30_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await readAgain();
  await region('Origins of desk').getByText('2 instances').waitFor();
  expect((await alerts()).join()).not.toMatch(/is down|is refused/);
});
