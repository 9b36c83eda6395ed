import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** An OAuth server for the client credentials grant. A token's subject is the client's id. */
export async function startTokenServer() {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const key = { kid: 'only', alg: 'RS256' };
  const secret = 'p@ss:w+rd ü%';
  const state = { lifeSeconds: 600, down: false, issued: [] as string[], refused: 0 };

  async function issue(subject: string, audience = 'kafka') {
    const exp = Math.ceil(Date.now() / 1000) + state.lifeSeconds;
    const claims = { sub: subject, aud: audience, iss: 'tests', exp };
    const token = await new SignJWT(claims).setProtectedHeader(key).setIssuedAt().sign(privateKey);
    state.issued.push(subject);
    return { token, expiryTime: exp * 1000 };
  }

  async function answer(authorization = '', form: URLSearchParams): Promise<[number, object]> {
    const [id, given] = atob(authorization.slice('Basic '.length))
      .split(':')
      .map(decodeURIComponent);
    if (state.down) return [503, { error: 'temporarily_unavailable' }];
    if (form.get('grant_type') !== 'client_credentials') return [400, { error: 'invalid_grant' }];
    if (given !== secret) return [401, { error: 'invalid_client' }];
    const { token } = await issue(id, form.get('audience'));
    return [200, { access_token: token, token_type: 'Bearer', expires_in: state.lifeSeconds }];
  }

  const server = createServer(async (request, response) => {
    const form = new URLSearchParams(await text(request));
    const [status, body] = await answer(request.headers.authorization, form);
    if (status !== 200) state.refused++;
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return Object.assign(state, {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/token`,
    jwks: { keys: [{ ...(await exportJWK(publicKey)), ...key, use: 'sig' }] },
    secret,
    issue,
    issuedTo: (id: string) => state.issued.filter((it) => it === id).length,
    close: () => server.close().closeAllConnections(),
  });
}
