// Nest's own Kafka transport, with nothing of Waybill's.
import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ClientKafka, EventPattern, Payload, Transport } from '@nestjs/microservices';
import { connect } from 'node:net';
import { lastValueFrom } from 'rxjs';
import { DataSource } from 'typeorm';
import { type Job, UPDATE_ROW } from '../work.js';
import { compete, databaseUrl, record, settings, wasSlow } from './shared.js';

const { name, input, output, concurrency } = settings;

const client = {
  brokers: process.env.KAFKA_BROKERS!.split(','),
  connectionTimeout: 10_000,
  // Waybill turns Nagle's algorithm off too.
  socketFactory: ({ host, port, onConnect }) => connect({ host, port, noDelay: true }, onConnect),
};
const db = await new DataSource({ type: 'postgres', url: databaseUrl, poolSize: 20 }).initialize();
const producer = new ClientKafka({ client, producerOnlyMode: true });
await producer.connect();

@Controller()
class Forward {
  @EventPattern(input)
  async handle(@Payload() job: Job) {
    if (await wasSlow(job)) return;
    record(job);
    await db.transaction((tx) => tx.query(UPDATE_ROW, [job.id]));
    // Awaited, or the offset could be committed for a message that was never sent.
    await lastValueFrom(producer.emit(output, { key: job.group, value: job }));
  }
}

@Module({ controllers: [Forward] })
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
