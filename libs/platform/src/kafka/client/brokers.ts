import type Broker from 'kafkajs/src/broker/index.js';
import { settlesWithin } from '../../util/promises.js';
import type { KafkaSettings } from '../kafka-settings.js';
import type { ClusterState } from './cluster-state.js';
import { KafkaConnection, startingAnywhere } from './kafka-connection.js';
import { metadataRequest } from './metadata.js';
import type { Permission } from './permissions.js';
import { request, throwIfFailed, type Request } from './requests.js';

/** How long a broker has to answer, connecting included, beyond any wait that a quota imposes. */
export const ANSWER_MS = 10_000;
/** A broker that is cut off from its cluster goes on naming the old leaders, so they take turns. */
const TURN_MS = 60_000;

interface Link {
  connection: KafkaConnection;
  ready: Promise<Broker>;
  /** Set once it has connected. */
  broker?: Broker;
}

/**
 * A connection to each broker, opened when first needed. kafkajs's producer and admin client treat
 * the cluster as a whole, and fail for any partition that has no leader, whoever's it is. Here one
 * broker's failure ends its own connection alone, and nothing is retried unseen.
 */
export class Brokers {
  private readonly links = new Map<string, Link>();
  /** Whom to ask when any broker will do. The one that answered last comes first. */
  private candidates: string[];
  private turnEndsAt = performance.now() + TURN_MS;
  private closed = false;

  constructor(
    private readonly settings: KafkaSettings,
    private readonly clientId: string,
  ) {
    this.candidates = startingAnywhere(settings.KAFKA_BROKERS);
  }

  /** The brokers, and the named topics. It creates none. */
  async describe(topics: string[]): Promise<ClusterState> {
    const cluster = await this.askAny(metadataRequest(topics));
    const known = new Set([...cluster.brokers, ...this.settings.KAFKA_BROKERS]);
    this.candidates = [...new Set([...this.candidates.filter((it) => known.has(it)), ...known])];
    if (performance.now() > this.turnEndsAt) {
      this.turnEndsAt = performance.now() + TURN_MS;
      const up = this.candidates.filter((it) => cluster.brokers.includes(it));
      this.candidates = [...new Set([...up.slice(1), ...this.candidates])];
    }
    return cluster;
  }

  /** The `host:port` of the broker that keeps a group. `needed` is named if that is refused. */
  async coordinatorOf(groupId: string, needed?: Permission): Promise<string> {
    type Found = { errorCode: number; coordinator: { host: string; port: number } };
    const found = await this.askAny(request<Found>('GroupCoordinator', { groupId }));
    throwIfFailed(found.errorCode, needed);
    return `${found.coordinator.host}:${found.coordinator.port}`;
  }

  /** Asks the broker at `address`, once. */
  async ask<Reply>(address: string, send: Request<Reply>): Promise<Reply> {
    const link = this.linkTo(address);
    try {
      const reply = link.ready.then(send);
      for (let left = ANSWER_MS; left > 0; left = throttledUntil(link) + ANSWER_MS - Date.now()) {
        if (await settlesWithin(reply, left)) return await reply;
      }
      throw new Error(`Kafka at ${address} did not answer within ${ANSWER_MS / 1000}s`);
    } catch (error) {
      link.connection.destroy();
      if (this.links.get(address) === link) this.links.delete(address);
      throw error;
    }
  }

  /** Asks one broker after another, until one answers. */
  async askAny<Reply>(send: Request<Reply>): Promise<Reply> {
    let failure: unknown;
    for (const address of this.candidates) {
      try {
        return await this.ask(address, send);
      } catch (error) {
        failure = error;
        this.candidates = [...this.candidates.filter((it) => it !== address), address];
      }
    }
    throw failure;
  }

  /** Ends what is under way, and refuses all that follows. */
  close(): void {
    this.closed = true;
    for (const { connection } of this.links.values()) connection.destroy();
  }

  private linkTo(address: string): Link {
    if (this.closed) throw new Error('closed by this client');
    const open = this.links.get(address);
    // A broker hangs up on a connection that has been idle for long. One whose session is ending
    // signs in again by itself, but `Broker.isConnected` would give it up with its requests.
    if (open && open.broker?.connectionPool.isConnected() !== false) return open;
    open?.connection.destroy();
    const connection = new KafkaConnection(this.settings, this.clientId);
    const link: Link = {
      connection,
      ready: connection.connectTo(address).then((broker) => (link.broker = broker)),
    };
    this.links.set(address, link);
    return link;
  }
}

/** When a broker has said that a quota is used up, kafkajs holds requests back until this time. */
function throttledUntil({ broker }: Link): number {
  const connections = broker?.connectionPool.pool ?? [];
  return Math.max(0, ...connections.map(({ requestQueue }) => requestQueue.throttledUntil));
}
