// Nest's own Kafka transport, with nothing of Waybill's.
import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import {
  ClientKafka,
  Ctx,
  EventPattern,
  type KafkaContext,
  Payload,
  Transport,
} from '@nestjs/microservices';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { lastValueFrom } from 'rxjs';
import { DataSource } from 'typeorm';
import { type Job, UPDATE_ROW } from '../work.js';
import { compete, databaseUrl, record, settings, wasSlow } from './shared.js';

const { name, input, output, concurrency, waitMs, withOutbox } = settings;

const client = {
  brokers: process.env.KAFKA_BROKERS!.split(','),
  connectionTimeout: 10_000,
  // Waybill turns Nagle's algorithm off too.
  socketFactory: ({ host, port, onConnect }) => connect({ host, port, noDelay: true }, onConnect),
};
const db = await new DataSource({ type: 'postgres', url: databaseUrl, poolSize: 20 }).initialize();
const producer = new ClientKafka({ client, producerOnlyMode: true });
const rawProducer = await producer.connect();

@Controller()
class Forward {
  @EventPattern(input)
  async handle(@Payload() job: Job) {
    if (await wasSlow(job)) return;
    record(job);
    if (waitMs) await sleep(waitMs);
    await db.transaction((tx) => tx.query(UPDATE_ROW, [job.id]));
    // Awaited, or the offset could be committed for a message that was never sent.
    await lastValueFrom(producer.emit(output, { key: job.group, value: job }));
  }
}

/** Waybill's promise, by hand: a repeat is dropped, and a message goes out if its write commits. */
@Controller()
class ForwardWithOutbox {
  @EventPattern<string>(input)
  async handle(@Payload() job: Job, @Ctx() context: KafkaContext) {
    record(job);
    const id = `${context.getTopic()}:${context.getPartition()}:${context.getMessage().offset}`;
    await db.transaction(async (tx) => {
      const claim = 'INSERT INTO inbox VALUES ($1) ON CONFLICT DO NOTHING RETURNING id';
      if ((await tx.query(claim, [id])).length === 0) return;
      await tx.query(UPDATE_ROW, [job.id]);
      const values = [job.group, JSON.stringify(job)];
      await tx.query('INSERT INTO outbox (key, value) VALUES ($1, $2)', values);
    });
  }
}

async function relay() {
  for (;;) {
    const rows = await db.query('SELECT id, key, value FROM outbox ORDER BY id LIMIT 1000');
    if (rows.length > 0) {
      await rawProducer.send({ topic: output, messages: rows });
      await db.query('DELETE FROM outbox WHERE id = ANY($1)', [rows.map(({ id }) => id)]);
    }
    if (rows.length < 1000) await sleep(20);
  }
}

if (withOutbox) {
  await db.query(`
    CREATE TABLE inbox (id text PRIMARY KEY);
    CREATE TABLE outbox (id bigserial PRIMARY KEY, key text NOT NULL, value text NOT NULL)`);
  void relay();
}

@Module({ controllers: [withOutbox ? ForwardWithOutbox : Forward] })
class AppModule {}

const app = await NestFactory.createMicroservice(AppModule, {
  transport: Transport.KAFKA,
  options: {
    client,
    postfixId: '',
    consumer: { groupId: `${name}-${input}-consumer-group`, maxWaitTimeInMs: 500 },
    subscribe: { fromBeginning: true },
    run: { partitionsConsumedConcurrently: concurrency },
  },
});

compete({ start: () => app.listen().then(() => undefined) });
