// Nothing is open unless it says so, and `@Scopes` is either checked or refused at boot.
import { Public, Scopes } from '@app/platform/auth';
import { defineJob, OnJob } from '@app/platform/jobs';
import { ServiceModule } from '@app/platform/service';
import { createTestApp } from '@app/platform/testing';
import { Controller, Get, Injectable, Module, SetMetadata, Sse } from '@nestjs/common';
import { EventPattern, MessagePattern } from '@nestjs/microservices';
import { of } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { bearer, startWith } from './edge.js';

const Ping = defineJob('ping', { schema: z.object({}), group: () => 'ping' });

/** What the decorator of this name in @nestjs/websockets records. */
const WebSocketGateway = () => SetMetadata('websockets:is_gateway', true);

const statusOf = async (url: string, headers = {}) => (await fetch(url, { headers })).status;

@Controller('notes')
class Notes {
  @Get()
  list() {}

  @Sse('events')
  events() {
    return of({ data: 'a note' });
  }

  @Get('secret')
  @Scopes('a')
  @Scopes('b')
  @Public()
  secret() {}
}

test("a service's routes are closed, and its class's scopes leave its handlers alone", async () => {
  let pings = 0;
  @Controller('pings')
  @Scopes('admin')
  class Pings {
    @Get()
    count() {}

    @OnJob(Ping)
    ping() {
      pings++;
    }
  }
  @Module({ imports: [ServiceModule.forRoot({ name: 'notes' })], controllers: [Notes, Pings] })
  class AppModule {}
  const app = await createTestApp(AppModule);
  onTestFinished(() => app.close());

  for (const path of ['/notes', '/notes/events']) {
    expect((await app.as(null).fetch(path)).status).toBe(401);
    expect((await app.as({}).fetch(path)).status).toBe(200);
  }
  expect((await app.as({}).fetch('/pings')).status).toBe(403);
  await app.enqueue(Ping, {});
  await app.drain();
  expect(pings).toBe(1);
});

test.for([
  [undefined, 401],
  [false, 200],
] as const)(
  'with no database and closedByDefault %s, a plain route answers %i, and every @Scopes counts',
  async ([closedByDefault, status]) => {
    const { url } = await startWith({ controllers: [Notes], closedByDefault });
    expect(await statusOf(`${url}/notes`)).toBe(status);
    expect(await statusOf(`${url}/notes/secret`)).toBe(401);
    expect(await statusOf(`${url}/notes/secret`, await bearer('a'))).toBe(403);
    expect(await statusOf(`${url}/notes/secret`, await bearer('b'))).toBe(403);
    expect(await statusOf(`${url}/notes/secret`, await bearer('a b'))).toBe(200);
  },
);

test('a class does not inherit @Public(), and does inherit @Scopes', async () => {
  @Controller('open')
  @Public()
  class Open {
    @Get()
    list() {}
  }
  @Controller('heir')
  class Heir extends Open {}
  @Controller('admin')
  @Scopes('admin')
  class Admin extends Open {}
  @Controller('deputy')
  class Deputy extends Admin {}
  const { url } = await startWith({ controllers: [Open, Heir, Deputy] });

  expect(await statusOf(`${url}/open`)).toBe(200);
  expect(await statusOf(`${url}/heir`)).toBe(401);
  expect(await statusOf(`${url}/deputy`, await bearer())).toBe(403);
});

test('an app that cannot check tokens may have only public routes', async () => {
  @Controller()
  class Pages {
    @Get()
    @Public()
    home() {}
  }
  @Controller()
  class More {
    @Get('more')
    more() {}
  }
  expect(await statusOf((await startWith({ imports: [], controllers: [Pages] })).url)).toBe(200);
  await expect(startWith({ imports: [], controllers: [Pages, More] })).rejects.toThrow(
    /More\.more .*Import AuthModule/,
  );
});

test('a WebSocket gateway must say that it is open, and cannot have @Scopes', async () => {
  @WebSocketGateway()
  class Chat {}
  @WebSocketGateway()
  @Public()
  class Lobby {}
  @WebSocketGateway()
  @Public()
  class Staff {
    @Scopes('staff')
    say() {}
  }
  await expect(startWith({ providers: [Chat] })).rejects.toThrow(/Chat is a WebSocket gateway/);
  await startWith({ providers: [Chat], closedByDefault: false });
  await startWith({ providers: [Lobby] });
  await expect(startWith({ providers: [Staff] })).rejects.toThrow('Staff.say has @Scopes');
});

test('the boot names each @Scopes that nothing would check', async () => {
  const Wrapped = () => (_target, _key, descriptor) => {
    const { value } = descriptor;
    descriptor.value = () => value();
  };
  @Controller()
  class Methods {
    @OnJob(Ping)
    @Scopes('a')
    job() {}

    @EventPattern('orders')
    @Scopes('a')
    message() {}

    @Scopes('a')
    helper() {}

    @Get()
    @Wrapped()
    @Scopes('a')
    wrapped() {}
  }
  @Controller()
  @Scopes('a')
  class Handlers {
    @OnJob(Ping)
    job() {}
  }
  @Controller()
  @Scopes('a')
  class Replies {
    @Get()
    route() {}

    @MessagePattern('sum')
    sum() {}
  }
  class Vault {
    @Scopes('a')
    open() {}
  }
  @Injectable()
  class Bank extends Vault {}

  const { message } = await startWith({
    controllers: [Methods, Handlers, Replies],
    providers: [{ provide: 'bank', useFactory: () => new Bank() }],
    closedByDefault: false,
  }).catch((error) => error);

  expect(message.match(/(?<=- )[\w.]+/g).toSorted()).toEqual([
    'Bank.open',
    'Handlers.job',
    'Methods.helper',
    'Methods.job',
    'Methods.message',
    'Methods.wrapped',
    'Replies.sum',
  ]);
});
