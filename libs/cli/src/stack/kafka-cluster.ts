import { join } from 'node:path';
import { KafkaBroker, type Properties } from './kafka-broker.js';
import { kafkaClassPath } from './kafka-jars.js';
import { freePort, LOOPBACK } from './ports.js';

export interface KafkaNode {
  port: number;
  controllerPort: number;
}

export interface KafkaClusterOptions {
  directory: string;
  nodes: KafkaNode[];
  /** Changes a node's properties: to add a TLS or SASL listener, for example. */
  configure?: (defaults: Properties, index: number) => Properties;
  /** The default starts quickly, at some cost in peak speed. */
  jvmFlags?: string[];
}

const QUICK_START = [
  '-Xmx1g',
  '-Xmn128m',
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  '-XX:-UsePerfData',
];

/** Fixed, so that nodes formatted in different runs still belong together. */
export const CLUSTER_ID = 'V2F5YmlsbExvY2FsS2Fmaw';

/** What suits any broker on a developer's machine, in a container or not. */
export function developmentProperties(brokers: number): Properties {
  const replicas = Math.min(brokers, 3);
  const inSync = replicas === 3 ? 2 : 1;
  return {
    'auto.create.topics.enable': false,
    'default.replication.factor': replicas,
    'min.insync.replicas': inSync,
    'offsets.topic.replication.factor': replicas,
    'offsets.topic.num.partitions': 3,
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': inSync,
    'group.initial.rebalance.delay.ms': 0,
    // Each of many hundred partitions maps two index files of this size; the default is 10 MB.
    'log.index.size.max.bytes': 65_536,
    'log.cleaner.dedupe.buffer.size': 8_388_608,
    // A broker that was killed cannot come back until its old session ends; the default is 9 s.
    'broker.session.timeout.ms': 5_000,
    'broker.heartbeat.interval.ms': 500,
  };
}

/** Apache Kafka in KRaft mode, as local processes on the loopback address. */
export class KafkaCluster {
  readonly brokers: KafkaBroker[];

  constructor({ directory, nodes, configure, jvmFlags = QUICK_START }: KafkaClusterOptions) {
    const voters = nodes.map((node, index) => `${index + 1}@${LOOPBACK}:${node.controllerPort}`);
    this.brokers = nodes.map(({ port, controllerPort }, index) => {
      const defaults = {
        'node.id': index + 1,
        'process.roles': 'broker,controller',
        'controller.quorum.voters': voters.join(','),
        'controller.listener.names': 'CONTROLLER',
        listeners: `PLAINTEXT://${LOOPBACK}:${port},CONTROLLER://${LOOPBACK}:${controllerPort}`,
        'advertised.listeners': `PLAINTEXT://${LOOPBACK}:${port}`,
        'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT',
        ...developmentProperties(nodes.length),
      };
      return new KafkaBroker({
        directory: join(directory, `broker-${index + 1}`),
        port,
        clusterId: CLUSTER_ID,
        properties: configure?.(defaults, index) ?? defaults,
        jvmFlags,
      });
    });
  }

  /** The value for KAFKA_BROKERS. */
  get address(): string {
    return this.brokers.map((broker) => broker.address).join(',');
  }

  /** Resolves when any broker ends. */
  get exited(): Promise<string> {
    return Promise.race(this.brokers.flatMap((broker) => broker.exited ?? []));
  }

  /** Starts the brokers that are not running, side by side: none is ready without a quorum. */
  async start(): Promise<void> {
    await kafkaClassPath();
    await Promise.all(this.brokers.map((broker) => broker.start()));
  }

  /** The last brokers of a cluster have no quorum to stop with, so only a lone one is asked to. */
  async stop(): Promise<void> {
    await (this.brokers.length === 1 ? this.brokers[0]?.stop() : this.kill());
  }

  async kill(): Promise<void> {
    await Promise.all(this.brokers.map((broker) => broker.kill()));
  }
}

export function freeKafkaNodes(count: number): Promise<KafkaNode[]> {
  return Promise.all(
    Array.from({ length: count }, async () => ({
      port: await freePort(),
      controllerPort: await freePort(),
    })),
  );
}
