// The distance to Postgres and Kafka. It has a process of its own, so that the harness cannot hold it up.
import { TcpProxy } from '../../support/tcp-proxy.js';
import { compete, databaseUrl, settings } from './shared.js';

const postgres = await TcpProxy.start(Number(new URL(databaseUrl).port || 5432));
const kafka = await TcpProxy.start(settings.farKafka.port, settings.farKafka.proxyPort);
postgres.replyDelayMs = settings.postgres;
kafka.replyDelayMs = settings.kafka;

compete({
  start: () => undefined,
  addresses: () => ({
    DATABASE_URL: postgres.route(databaseUrl),
    KAFKA_BROKERS: `127.0.0.1:${kafka.port}`,
  }),
});
