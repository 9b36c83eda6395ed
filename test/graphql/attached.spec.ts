// A subgraph in an app that makes itself, behind Nest's own parser and a catch-all route.
import { SubgraphModule } from '@app/platform/graphql';
import { All, Controller, ValidationPipe } from '@nestjs/common';
import { Args, Field, InputType, Query, Resolver, Subscription } from '@nestjs/graphql';
import { MinLength } from 'class-validator';
import { expect, test } from 'vitest';
import { rootModule, start } from '../guarantees/attached/support.js';
import { bearer, JWT } from '../rest/edge.js';
import { connect, post } from './fixtures/client.js';

@InputType()
class Note {
  @Field()
  @MinLength(2, { message: 'Say more' })
  text!: string;
}

@Resolver()
class Notes {
  @Query(() => Number)
  length(@Args('note', new ValidationPipe()) note: Note) {
    return note.text.length;
  }

  @Subscription(() => String, { resolve: () => 'a secret' })
  secrets() {}
}

@Controller()
class Pages {
  @All('*path')
  page() {
    return 'a page';
  }
}

const LENGTH = 'query ($text: String!) { length(note: { text: $text }) }';
const moduleWith = (env) =>
  rootModule({
    imports: [SubgraphModule.forRoot()],
    controllers: [Pages],
    providers: [Notes],
    env,
  });

test("it has its own limit and checks, and follows the app's middleware", async () => {
  const token = await bearer();
  const { url, ask } = await start(await moduleWith(JWT), (app) => {
    app.enableCors();
    app.use((request, _, next) => {
      if (request.headers.session === 'open') Object.assign(request.headers, token);
      if (request.headers.session === 'ended') delete request.headers.authorization;
      next();
    });
  });
  const length = (text: string, headers) => post(url, LENGTH, { text }, headers);

  expect((await length('x'.repeat(200_000), token)).data).toEqual({ length: 200_000 });
  expect((await length('ab', { session: 'open' })).data).toEqual({ length: 2 });
  expect((await length('ab', { ...token, session: 'ended' })).status).toBe(401);
  expect((await length('a', token)).errors).toMatchObject([
    { message: 'Say more', extensions: { code: 'BAD_USER_INPUT', field: 'note.text' } },
  ]);
  expect(await post(url, 'subscription { secrets }', {}, token)).toMatchObject({
    status: 400,
    errors: [{ message: 'A subscription needs a WebSocket' }],
  });
  const refused = await ask('/graphql', { json: { query: '{ __typename }' } });
  expect([refused.status, refused.headers.get('access-control-allow-origin')]).toEqual([401, '*']);
  const { events } = connect(url, token).subscribe('{ length(note: { text: "abc" }) }');
  await expect.poll(() => events).toEqual([{ data: { length: 3 } }]);
});

test('it does not start until authentication is set up', async () => {
  await expect(start(await moduleWith({}))).rejects.toThrow(/SubgraphModule .*AUTH_JWKS_URL/);
});
