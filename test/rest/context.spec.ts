// Node runs a stream's listeners outside the request's asynchronous context, unless it is put back.
import { AsyncResource } from 'node:async_hooks';
import { once } from 'node:events';
import { request } from 'node:http';
import { AppBaseModule, currentContext, withContext } from '@app/platform/app';
import { Public } from '@app/platform/auth';
import { Controller, Module, Post, Req, Res } from '@nestjs/common';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { createApp } from '../../libs/platform/src/app/create-app.js';
import { setUp } from '../../libs/platform/src/app/set-up.js';

const tenant = () => `${currentContext()['x-tenant-id'] ?? ''}${currentContext().seal ?? ''}`;
const heard = vi.fn();

@Controller()
@Public()
class Uploads {
  @Post(['collected', 'verified', 'session'])
  answer() {
    return tenant();
  }

  @Post('streamed')
  read(@Req() incoming, @Res() response) {
    incoming.resume().on('end', () => response.send(tenant()));
  }

  @Post('abandoned')
  wait(@Res() response) {
    response.on('close', () => heard(tenant()));
  }
}

@Module({
  imports: [
    AppBaseModule.forRoot({
      name: 'uploads',
      contextOf: ({ headers }) => ({ 'x-tenant-id': headers.tenant }),
    }),
  ],
  controllers: [Uploads],
})
class AppModule {}

let app: Awaited<ReturnType<typeof createApp>>;
beforeAll(async () => {
  app = await createApp(AppModule, { PORT: '0', LOG_LEVEL: 'silent' });
  app.use('/verified', (_, __, next) => withContext({ seal: ' verified' }, next));
  app.use(['/collected', '/verified'], (incoming, _, next) => incoming.resume().on('end', next));
  // As a session store does, whose connection the first request has opened.
  let connection: AsyncResource;
  app.use('/session', (_, __, next) =>
    (connection ??= new AsyncResource('store')).runInAsyncScope(next),
  );
  await setUp(app, {});
  await app.listen(0, '127.0.0.1');
});
afterAll(() => app.close());

/** Resolves once the server has the headers, so that the body comes in a later turn. */
async function open(path: string, name: string) {
  const headers = { tenant: name, expect: '100-continue' };
  const outgoing = request(`${await app.getUrl()}${path}`, { method: 'POST', headers });
  await once(outgoing, 'continue');
  return outgoing;
}

test.for([
  ['a route that listens to the stream', '/streamed', ['acme', 'beta']],
  ['a route behind middleware that does', '/collected', ['acme', 'beta']],
  [
    'a route behind withContext and such middleware',
    '/verified',
    ['acme verified', 'beta verified'],
  ],
] as const)('%s has the context', async ([, path, expected]) => {
  const requests = [await open(path, 'acme'), await open(path, 'beta')];
  const answers = requests.map(async (outgoing) => {
    const [answer] = await once(outgoing.end('bytes'), 'response');
    return (await answer.toArray()).join('');
  });
  expect(await Promise.all(answers)).toEqual(expected);
});

test("middleware that goes on from a shared connection lends a route no other's context", async () => {
  const ask = async (headers) =>
    (await fetch(`${await app.getUrl()}/session`, { method: 'POST', headers })).text();
  expect([await ask({ tenant: 'acme' }), await ask({})]).toEqual(['acme', '']);
});

test('a listener that hears the caller leave has the context', async () => {
  (await open('/abandoned', 'acme')).on('error', () => {}).destroy();
  await expect.poll(() => heard.mock.calls).toEqual([['acme']]);
});
