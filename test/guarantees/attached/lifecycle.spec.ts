// An app that makes itself runs jobs once it attaches the service, and cannot forget to. Its jobs
// end, and its leases are handed over, before anything that they use is destroyed.
import { AppBaseModule } from '@app/platform/app';
import { defineJob, Jobs, OnJob } from '@app/platform/jobs';
import { OnMessage, Outbox } from '@app/platform/kafka';
import { attachService } from '@app/platform/service';
import { Controller, Get, Global, Injectable, Logger, Module } from '@nestjs/common';
import { APP_GUARD, NestFactory } from '@nestjs/core';
import {
  ClientProxyFactory,
  Ctx,
  EventPattern,
  MessagePattern,
  Payload,
  Server,
  Transport,
} from '@nestjs/microservices';
import { ExpressAdapter } from '@nestjs/platform-express';
import { Test } from '@nestjs/testing';
import getPort from 'get-port';
import { lastValueFrom } from 'rxjs';
import { DataSource } from 'typeorm';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { health, recorder, stepTopic } from '../kafka/support.js';
import { create, rootModule, start } from './support.js';

const Work = defineJob('work', { schema: z.object({}), group: () => 'work' });

const enqueue = (app) =>
  app.get(DataSource).transaction((tx) => app.get(Jobs).enqueue(tx, Work, {}));

function workers(work: (job) => unknown = () => {}) {
  @Controller()
  class Workers {
    @OnJob(Work)
    async work(@Ctx() job) {
      await work(job);
    }

    @Get()
    hello() {
      return 'Hello World!';
    }
  }
  return Workers;
}

test('it handles a message, runs a job and publishes, with only KAFKA_BROKERS set', async () => {
  const [orders, invoices] = [stepTopic(1), stepTopic(1)];
  const billed = recorder(invoices);

  @Controller()
  class Billing {
    constructor(
      private readonly jobs: Jobs,
      private readonly outbox: Outbox,
    ) {}

    @OnMessage(orders)
    order(@Ctx() job) {
      return job.transaction((tx) => this.jobs.enqueue(tx, Work, {}));
    }

    @OnJob(Work)
    bill(@Ctx() job) {
      return job.transaction((tx) => this.outbox.publish(tx, invoices, { key: 'a', n: 2 }));
    }
  }
  const AppModule = await rootModule({
    controllers: [Billing, billed.controller],
    providers: [{ provide: APP_GUARD, useValue: { canActivate: () => false } }],
    service: { publishes: [orders, invoices] },
  });
  const [port, host] = [0, '127.0.0.1'];
  Logger.overrideLogger(false);

  const app = await NestFactory.create(AppModule);
  await attachService(app);
  app.enableShutdownHooks();
  await app.listen(port, host);
  onTestFinished(() => app.close());

  await app
    .get(DataSource)
    .transaction((tx) => app.get(Outbox).publish(tx, orders, { key: 'a', n: 1 }));

  await expect.poll(() => billed.of('a')).toEqual([2]);
});

test.for(['close', 'signal'])('a job outlives no provider, at a %s', async (way) => {
  const events: string[] = [];
  const providerOf = (name: string) => {
    @Injectable()
    class Hooks {
      onApplicationBootstrap = () => void events.push(`${name} started`);
      async onModuleDestroy() {
        // After a signal, the test's end closes the app once more.
        if (events.some((it) => it.startsWith(`${name} destroyed`))) return;
        const [{ held }] = await db.query(
          'SELECT count(*)::int AS held FROM waybill.lease WHERE owner IS NOT NULL',
        );
        events.push(`${name} destroyed with ${held} leases`);
      }
    }
    return Hooks;
  };
  @Global()
  @Module({ providers: [providerOf('global')] })
  class GlobalModule {}

  let [isRunning, db]: [boolean, DataSource] = [false, undefined];
  const slow = workers(async (job) => {
    isRunning = true;
    await expect.poll(async () => (await health({ app })).checks.process).toBe('shutting down');
    await job.transaction((tx) => tx.query('SELECT pg_sleep(0.3)'));
    events.push('job committed');
  });
  const module = await rootModule({
    imports: [GlobalModule],
    controllers: [slow],
    providers: [providerOf('root')],
  });
  // Nest ends the process by sending it the signal again.
  const kill = vi.spyOn(process, 'kill').mockReturnValue(true);
  const { app, stop } = await start(module, (nest) => nest.enableShutdownHooks(['SIGUSR2']));
  db = app.get(DataSource);
  await enqueue(app);
  await expect.poll(() => isRunning).toBe(true);

  if (way === 'close') await stop();
  else {
    process.emit('SIGUSR2', 'SIGUSR2');
    await expect.poll(() => kill.mock.calls).toEqual([[process.pid, 'SIGUSR2']]);
  }

  expect(events).toEqual([
    'global started',
    'root started',
    'job committed',
    'root destroyed with 0 leases',
    'global destroyed with 0 leases',
  ]);
  expect(db.isInitialized).toBe(false);
});

describe('the boot stops', () => {
  test('if the call is forgotten', async () => {
    const { app } = await create(await rootModule());
    await expect(app.listen(0, '127.0.0.1')).rejects.toThrow('add "await attachService(app);"');
  });

  test('in a microservice that is no HTTP app', async () => {
    const options = { host: '127.0.0.1', port: await getPort({ host: '127.0.0.1' }) };
    const app = await NestFactory.createMicroservice(await rootModule(), {
      logger: false,
      options,
    });
    onTestFinished(() => app.close());
    await expect(attachService(app as any)).rejects.toThrow('NestFactory.create()');
    await expect(app.listen()).rejects.toThrow('NestFactory.create()');
  });

  test('if the app has no ServiceModule, or is attached twice', async () => {
    @Module({})
    class Empty {}
    await expect(start(Empty)).rejects.toThrow('needs ServiceModule.forRoot()');
    await expect(start(await rootModule(), attachService)).rejects.toThrow('attached already');
  });

  test('on another adapter than Express', async () => {
    class Other extends ExpressAdapter {
      override getType = () => 'fastify';
    }
    const options = { logger: false, abortOnError: false } as const;
    @Module({ imports: [AppBaseModule.forRoot({ name: 'fast' })] })
    class AppModule {}
    await expect(NestFactory.create(AppModule, new Other(), options)).rejects.toThrow(
      /needs Nest's Express adapter.*"fastify"/,
    );
  });
});

test('a script enqueues, and runs nothing', async () => {
  const module = await rootModule({ controllers: [workers()] });
  const script = await NestFactory.createApplicationContext(module, { logger: false });
  onTestFinished(() => script.close());
  await enqueue(script);

  const db = script.get(DataSource);
  expect(await db.query('SELECT type FROM waybill.job')).toEqual([{ type: 'work' }]);
  expect((await health({ app: script })).checks).not.toHaveProperty('consumer job-origins');
});

test("the app's own end-to-end test passes as it did, and may not attach too late", async () => {
  const imports = [await rootModule({ controllers: [workers()] })];
  const app = (await Test.createTestingModule({ imports }).compile()).createNestApplication();
  onTestFinished(() => app.close());
  await app.listen(0, '127.0.0.1');

  expect(await (await fetch(await app.getUrl())).text()).toBe('Hello World!');
  await expect(attachService(app)).rejects.toThrow('before app.listen()');
});

describe('beside another transport', () => {
  test("each has its own handlers, and that one's clients cannot call a job's", async () => {
    const [worked, heard] = [vi.fn(), vi.fn()];
    @Controller()
    class Remote {
      @MessagePattern('double')
      double(@Payload() n) {
        return 2 * n;
      }

      @EventPattern('noted')
      note(@Payload() text) {
        heard(text);
      }
    }
    const options = { host: '127.0.0.1', port: await getPort({ host: '127.0.0.1' }) };
    const { app } = await create(await rootModule({ controllers: [Remote, workers(worked)] }));
    await attachService(app);
    app.connectMicroservice({ transport: Transport.TCP, options });
    await app.startAllMicroservices();
    await app.listen(0, '127.0.0.1');
    const client = ClientProxyFactory.create({ transport: Transport.TCP, options });
    onTestFinished(() => client.close());

    await lastValueFrom(client.emit('job:work', {}));
    await lastValueFrom(client.emit('noted', 'hello'));
    expect(await lastValueFrom(client.send('double', 2))).toBe(4);
    expect(heard.mock.calls).toEqual([['hello']]);
    expect(worked).not.toHaveBeenCalled();
    expect((await health({ app })).checks).not.toHaveProperty('consumer noted');

    await enqueue(app);
    await expect.poll(() => worked.mock.calls).toHaveLength(1);
  });

  test('one that would get the same handlers stops the boot', async () => {
    class Queue extends Server {
      listen = (done) => done();
      close() {}
      on() {}
      unwrap = (): any => undefined;
    }
    @Controller()
    class Stock {
      @EventPattern('orders', { inbox: { external: true } })
      order() {}
    }
    const connect = (nest) => nest.connectMicroservice({ strategy: new Queue() });

    await expect(start(await rootModule({ controllers: [workers()] }), connect)).rejects.toThrow(
      'Queue has no "transportId"',
    );
    await expect(start(await rootModule({ controllers: [Stock] }), connect)).rejects.toThrow(
      '"orders" has "inbox" options',
    );
  });
});
