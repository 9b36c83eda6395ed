import type Broker from 'kafkajs/src/broker/index.js';
import { once } from 'node:events';
import { settlesWithin } from '../../util/promises.js';
import type { KafkaSettings } from '../kafka-settings.js';
import { topicIn, type ClusterState, type TopicState } from './cluster-state.js';
import { KafkaConnection } from './kafka-connection.js';
import { metadataRequest } from './metadata.js';
import type { Permission } from './permissions.js';
import { request, throwIfFailed, type Request } from './requests.js';

/** How long a broker has to answer, connecting included, beyond any wait that a quota imposes. */
export const ANSWER_MS = 10_000;
/** The same for one that is seen to be alive, as in Java. Event Hubs throttles by answering late. */
const LATE_ANSWER_MS = 30_000;
/** A broker that is cut off from its cluster goes on naming the old leaders, so they take turns. */
const TURN_MS = 60_000;

/** The brokers that any client of an app last heard of, for when none of the listed ones is up. */
const heardOf = new WeakMap<KafkaSettings, string[]>();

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
  private readonly probes = new Set<KafkaConnection>();
  private readonly closed = new AbortController();

  constructor(
    private readonly settings: KafkaSettings,
    private readonly clientId: string,
  ) {
    this.candidates = this.withOthers(startingAnywhere(settings.KAFKA_BROKERS));
  }

  /** The brokers, and the named topics. It creates none. */
  async describe(topics: string[]): Promise<ClusterState> {
    const cluster = await this.askAny(metadataRequest(topics));
    if (cluster.brokers.length > 0) heardOf.set(this.settings, cluster.brokers);
    const known = new Set([...cluster.brokers, ...this.settings.KAFKA_BROKERS]);
    this.candidates = [...new Set([...this.candidates.filter((it) => known.has(it)), ...known])];
    if (performance.now() > this.turnEndsAt) {
      this.turnEndsAt = performance.now() + TURN_MS;
      const up = this.candidates.filter((it) => cluster.brokers.includes(it));
      this.candidates = [...new Set([...up.slice(1), ...this.candidates])];
    }
    return cluster;
  }

  /** Rejects if there is no such topic. */
  async topic(name: string): Promise<TopicState> {
    const topic = topicIn(await this.describe([name]), name);
    if (!topic) throw new Error(`Topic "${name}" does not exist`);
    return topic;
  }

  /** Resolves when any broker answers. All are asked at once, so one that is frozen delays nothing. */
  async ping(): Promise<void> {
    const addresses = this.withOthers(this.settings.KAFKA_BROKERS);
    const asked = addresses.map((it) => this.ask(it, metadataRequest([])));
    await Promise.any(asked).catch(() => asked[0]);
  }

  /** The broker that answered last is behind the others. */
  askAnother(): void {
    this.turnEndsAt = -Infinity;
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
      if (!link.broker && !(await settlesWithin(link.ready, ANSWER_MS))) throw silent(address);
      const broker = await link.ready;
      // kafkajs would wait too, but only after it has made the request, which by then is old.
      while (throttledFor(broker) > 0) await this.rest(throttledFor(broker));
      const reply = send(broker);
      if (await settlesWithin(reply, ANSWER_MS / 2)) return await reply;
      const isAlive = await Promise.race([reply.then(() => true), this.isAlive(address)]);
      const leftMs = LATE_ANSWER_MS - ANSWER_MS / 2;
      if (isAlive && (await settlesWithin(reply, leftMs))) return await reply;
      throw silent(address, isAlive ? LATE_ANSWER_MS : ANSWER_MS);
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
    this.closed.abort(new Error('closed by this client'));
    for (const probe of this.probes) probe.destroy();
    for (const { connection } of this.links.values()) connection.destroy();
  }

  private withOthers(listed: string[]): string[] {
    return [...new Set([...listed, ...(heardOf.get(this.settings) ?? [])])];
  }

  /** Whether a broker that is slow to answer takes a new connection. */
  private async isAlive(address: string): Promise<boolean> {
    if (this.closed.signal.aborted) return false;
    const probe = new KafkaConnection(this.settings, this.clientId);
    this.probes.add(probe);
    let isAlive = false;
    // One that refuses is given the same time, for the reply may be on its way.
    const never = new Promise(() => undefined);
    const connected = probe.connectTo(address).then(
      () => (isAlive = true),
      () => this.closed.signal.aborted || never,
    );
    await settlesWithin(connected, ANSWER_MS / 2);
    probe.destroy();
    this.probes.delete(probe);
    return isAlive;
  }

  /** Not by `node:timers/promises`, which a test's fake clock does not reach. */
  private async rest(millis: number): Promise<void> {
    const { signal } = this.closed;
    const rested = new AbortController();
    if (!signal.aborted) await settlesWithin(once(signal, 'abort', rested), millis);
    rested.abort();
    signal.throwIfAborted();
  }

  private linkTo(address: string): Link {
    this.closed.signal.throwIfAborted();
    const open = this.links.get(address);
    // A broker hangs up on a connection that has been idle for long. One whose session is ending
    // signs in again by itself, but `Broker.isConnected` would give it up with its requests.
    if (open && open.broker?.connectionPool.isConnected() !== false) return open;
    open?.connection.destroy();
    const connection = new KafkaConnection(this.settings, this.clientId);
    const link: Link = {
      connection,
      ready: connection
        .connectTo(address, LATE_ANSWER_MS + ANSWER_MS)
        .then((broker) => (link.broker = broker)),
    };
    this.links.set(address, link);
    return link;
  }
}

/** So that a broker which accepts and stays silent, as behind a proxy, does not delay every client. */
export function startingAnywhere(brokers: string[]): string[] {
  const first = Math.floor(Math.random() * brokers.length);
  return [...brokers.slice(first), ...brokers.slice(0, first)];
}

/** When a broker has said that a quota is used up, it takes no request for this long. */
function throttledFor({ connectionPool: { pool } }: Broker): number {
  return Math.max(...pool.map(({ requestQueue }) => requestQueue.throttledUntil)) - Date.now();
}

function silent(address: string, millis = ANSWER_MS): Error {
  return new Error(`Kafka at ${address} did not answer within ${millis / 1000}s`);
}
