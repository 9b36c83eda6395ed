// A service on Nest's own transport is replaced under load, as in docs/existing-app.md.
import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ClientKafka, EventPattern, Payload, Transport } from '@nestjs/microservices';
import { RetryLater } from '@app/platform/jobs';
import { OnMessage } from '@app/platform/kafka';
import { lastValueFrom } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { unique } from '../../support/service.js';
import {
  countRows,
  health,
  outsider,
  range,
  SHORT_SESSION,
  step,
  stepTopic,
  testService,
} from './support.js';

const SMALL = { ...SHORT_SESSION, KAFKA_PARTITIONS: '4' };
const KEYS = range(20).map((index) => `order-${index}`);

const [ORDERS, groupId] = [unique('orders'), unique('billing')];
const client = { brokers: process.env.KAFKA_BROKERS.split(',') };
type Order = { key: string; n: number };
const handled: ({ by: string } & Order)[] = [];
const countBy = (by: string) => handled.filter((it) => it.by === by).length;

async function startOldInstance(by: string) {
  @Controller()
  class Billing {
    @EventPattern(ORDERS)
    bill(@Payload() order: Order): void {
      handled.push({ by, ...order });
    }
  }
  @Module({ controllers: [Billing] })
  class AppModule {}

  const app = await NestFactory.createMicroservice(AppModule, {
    logger: false,
    transport: Transport.KAFKA,
    options: {
      client,
      consumer: { groupId, maxWaitTimeInMs: 100, heartbeatInterval: 300 },
      subscribe: { fromBeginning: true },
    },
  });
  onTestFinished(() => app.close());
  await app.listen();
  return app;
}

@Controller()
class Billing {
  @EventPattern(ORDERS, {
    inbox: { external: true, from: { group: `${groupId}-server` } },
  })
  bill(@Payload() order: Order): void {
    handled.push({ by: 'new', ...order });
  }
}

/** Sends one numbered message for each key, round after round. Stopping gives the number of rounds. */
async function startLoad() {
  const producer = new ClientKafka({ client, producerOnlyMode: true });
  await producer.connect();
  let isRunning = true;
  const sending = (async () => {
    let n = 0;
    for (; isRunning; n++) {
      const messages = KEYS.map((key) => ({ key, value: JSON.stringify({ key, n }) }));
      await lastValueFrom(producer.emitBatch(ORDERS, { messages }));
      // The pace of the load, so that a fast machine does not bury the services.
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    await producer.close();
    return n;
  })();
  const stop = () => {
    isRunning = false;
    return sending;
  };
  onTestFinished(async () => {
    await stop();
  });
  return stop;
}

test('no message is lost, and each key keeps its order', async () => {
  await outsider().createTopic(ORDERS, 4);
  const [first, second] = await Promise.all(['first', 'second'].map(startOldInstance));
  const stopLoad = await startLoad();
  const untilMoreBy = (by: string, seen = countBy(by)) =>
    expect.poll(() => countBy(by)).toBeGreaterThan(seen + 100);
  await Promise.all(['first', 'second'].map((by) => untilMoreBy(by)));

  const service = await testService({
    controllers: [Billing],
    env: SMALL,
  });
  for (const instance of await Promise.all([service.start(), service.start()])) {
    await expect
      .poll(async () => (await health(instance)).checks[`consumer ${ORDERS}`])
      .toContain(`Waiting for the group "${groupId}-server" to stop reading`);
  }

  // The rebalance that this causes must not be taken for the old service's end.
  await first.close();
  await untilMoreBy('second');
  expect(countBy('new')).toBe(0);
  await second.close();
  await untilMoreBy('new');
  const rounds = await stopLoad();

  const numbersOf = (key: string, by = /./) =>
    handled.filter((it) => it.key === key && by.test(it.by)).map(({ n }) => n);
  // Nest's own instances may repeat a message when they rebalance.
  await expect
    .poll(() => KEYS.map((key) => [...new Set(numbersOf(key))]))
    .toEqual(KEYS.map(() => range(rounds)));
  for (const key of KEYS) {
    const lastOfOld = Math.max(...numbersOf(key, /first|second/));
    expect(numbersOf(key, /new/)).toEqual(range(rounds).slice(lastOfOld + 1));
  }
});

// Both are running during the deploy that gives a topic a contract, and during its rollback.
test.each([
  ['a stock handler', 'one with a contract'],
  ['one with a contract', 'a stock handler'],
])('what %s has stored is run by %s', async (...kinds) => {
  const topic = stepTopic(1);
  const seen = [];
  const [before, after] = kinds.map((kind, index) => {
    const Handle = kind.includes('stock') ? EventPattern(topic.name) : OnMessage(topic);
    @Controller()
    class Handlers {
      @Handle
      handle(@Payload() value) {
        if (index === 0) throw new RetryLater('100ms', 'Left for the next release');
        seen.push(value);
      }
    }
    return Handlers;
  });
  const kafka = outsider();
  await kafka.createTopic(topic.name, 1);
  await kafka.send(topic.name, [step('a', 1)]);
  const former = await testService({ controllers: [before], env: SMALL });
  const instance = await former.start();
  await expect.poll(() => countRows(instance, 'job')).toBe(1);
  await instance.stop();

  const env = { ...SMALL, DATABASE_URL: former.databaseUrl };
  await (await testService({ name: former.name, controllers: [after], env })).start();

  await expect.poll(() => seen).toEqual([{ key: 'a', n: 1 }]);
});
