// Node runs a stream's listeners outside the request's asynchronous context, unless it is put back.
import { once } from 'node:events';
import { request } from 'node:http';
import { AppBaseModule, currentContext, withContext } from '@app/platform/app';
import { Public } from '@app/platform/auth';
import { Controller, Module, Post, Req, Res } from '@nestjs/common';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { createApp } from '../../libs/platform/src/app/create-app.js';
import { setUp } from '../../libs/platform/src/app/set-up.js';

const tenant = () => currentContext()['x-tenant-id'];
const heard = vi.fn();

@Controller()
@Public()
class Uploads {
  @Post(['collected', 'verified'])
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
  imports: [AppBaseModule.forRoot({ name: 'uploads', propagate: ['x-tenant-id'] })],
  controllers: [Uploads],
})
class AppModule {}

let app: Awaited<ReturnType<typeof createApp>>;
beforeAll(async () => {
  app = await createApp(AppModule, { PORT: '0', LOG_LEVEL: 'silent' });
  app.use('/verified', (_, __, next) => withContext({ 'x-tenant-id': 'verified' }, next));
  app.use(['/collected', '/verified'], (incoming, _, next) => incoming.resume().on('end', next));
  await setUp(app, {});
  await app.listen(0, '127.0.0.1');
});
afterAll(() => app.close());

/** Resolves once the server has the headers, so that the body comes in a later turn. */
async function open(path: string, name: string) {
  const headers = { 'x-tenant-id': name, expect: '100-continue' };
  const outgoing = request(`${await app.getUrl()}${path}`, { method: 'POST', headers });
  await once(outgoing, 'continue');
  return outgoing;
}

test.for([
  ['a route that listens to the stream', '/streamed', ['acme', 'beta']],
  ['a route behind middleware that does', '/collected', ['acme', 'beta']],
  ['a route behind withContext and such middleware', '/verified', ['verified', 'verified']],
] as const)('%s has the context', async ([, path, expected]) => {
  const requests = [await open(path, 'acme'), await open(path, 'beta')];
  const answers = requests.map(async (outgoing) => {
    const [answer] = await once(outgoing.end('bytes'), 'response');
    return (await answer.toArray()).join('');
  });
  expect(await Promise.all(answers)).toEqual(expected);
});

test("the gateway's own name for a header means nothing on a path that it forwards", async () => {
  const headers = { 'x-caller-x-tenant-id': 'other' };
  const response = await fetch(`${await app.getUrl()}/collected`, { method: 'POST', headers });
  expect(await response.text()).toBe('');
});

test('a listener that hears the caller leave has the context', async () => {
  (await open('/abandoned', 'acme')).on('error', () => {}).destroy();
  await expect.poll(() => heard.mock.calls).toEqual([['acme']]);
});
