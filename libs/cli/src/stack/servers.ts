import { join } from 'node:path';
import { hasDockerEngine } from './docker-engine.js';
import { CommandError } from '../workspace/command-error.js';
import { KAFKA_CONTROLLER_PORT, KAFKA_PORT, POSTGRES_PORT } from '../workspace/ports.js';
import { ContainerServer } from './container-server.js';
import type { Properties } from './kafka-broker.js';
import { KafkaCluster } from './kafka-cluster.js';
import { missingForKafka } from './kafka-jars.js';
import { isListening } from './ports.js';
import { PostgresServer } from './postgres-server.js';
import type { StackSettings } from './settings.js';

/** Kafka or Postgres, as a process or a container. It keeps its data from one start to the next. */
export interface Server {
  /** Resolves when the server ends, where that can be seen. */
  readonly exited?: Promise<string>;
  start(): Promise<void>;
  stop(): Promise<void>;
  /** Stops it as a crash would. */
  kill(): Promise<void>;
  /** Deletes whatever it keeps outside the data folder. */
  remove?(): Promise<void>;
}

/** A server that the settings name is not ours to run, and is missing here. */
export interface Servers {
  kafka?: Server;
  postgres?: Server;
}

/** Local processes where Kafka can run as one, else containers. Starts nothing yet. */
export async function chooseServers(
  settings: StackSettings,
  brokerProperties: Properties = {},
): Promise<Servers> {
  const { dataDirectory, portOffset, runsKafka, runsPostgres } = settings;
  const missing = runsKafka ? await missingForKafka() : [];
  if (missing.length === 0) {
    const node = {
      port: KAFKA_PORT + portOffset,
      controllerPort: KAFKA_CONTROLLER_PORT + portOffset,
    };
    const kafka = new KafkaCluster({
      directory: join(dataDirectory, 'kafka'),
      nodes: [node],
      configure: (defaults) => ({ ...defaults, ...brokerProperties }),
    });
    const postgres = new PostgresServer({
      directory: join(dataDirectory, 'postgres'),
      port: POSTGRES_PORT + portOffset,
    });
    return { kafka: runsKafka ? kafka : undefined, postgres: runsPostgres ? postgres : undefined };
  }
  if (await hasDockerEngine()) {
    return {
      kafka: new ContainerServer('kafka', settings),
      postgres: runsPostgres ? new ContainerServer('postgres', settings) : undefined,
    };
  }
  throw new CommandError(
    [
      `Kafka cannot run here: this machine lacks ${missing.join(' and ')}, and no Docker engine answers. Do one of these:`,
      'install Java and Maven: `sudo apt install default-jre-headless maven`, or `brew install maven`',
      'start Docker, with its Compose plugin',
      'set KAFKA_BROKERS to brokers of your own',
    ].join('\n  - '),
  );
}

/** Otherwise the apps would start without Kafka, as they are built to, and wait for it forever. */
export async function assertBrokerAnswers(brokers: string): Promise<void> {
  const answers = await Promise.all(
    brokers.split(',').map((broker) => {
      const colon = broker.lastIndexOf(':');
      const host = broker.slice(0, colon).replaceAll(/[[\]]/g, '');
      return isListening(Number(broker.slice(colon + 1)), host).catch(() => false);
    }),
  );
  if (!answers.includes(true)) {
    throw new CommandError(
      `No broker answers at KAFKA_BROKERS=${brokers}. Start one, or unset it to run a local broker.`,
    );
  }
}
