import { describeError } from '../util/errors.js';
import {
  idsDiffer,
  lacks,
  onTopic,
  type Access,
  type BrokerError,
  type TopicState,
} from './client/index.js';
import { configDifferences, type Layout } from './layout.js';

/** How long a change stays among a topic's problems, for someone to see it. */
const CHANGE_SHOWN_MS = 600_000;
const PARTITIONS_NAMED = 5;

/** One topic as Kafka last described it, and what is wrong with it. */
export class WatchedTopic {
  /** Whether its consumer has been started. It stays so if the topic is deleted. */
  ready = false;

  /** What Kafka has for the settings that the contract states, or why it does not say. */
  config: Record<string, string> | Error = {};

  private last: TopicState | undefined;
  private exists: boolean | undefined;
  private withheld: BrokerError | undefined;
  private wantedReplicas = 1;
  private change: { what: string; at: Date } | undefined;

  /** `name` is the contract's. */
  constructor(
    readonly name: string,
    readonly layout: Layout,
    private readonly needs: Access[] = [],
  ) {}

  /** Whether someone else has yet to create it, or to let the service see it. */
  get awaited(): boolean {
    return this.withheld !== undefined || (this.layout.createdElsewhere && this.exists === false);
  }

  /** How many partitions it had when last seen. */
  get partitions(): number | undefined {
    return this.last?.partitions.length;
  }

  /** Whether it is in a state that someone is probably mending right now. */
  get unsettled(): boolean {
    return !this.exists || this.leaderless().length > 0 || this.obstacles().length > 0;
  }

  /** Takes in a description, or `undefined` if Kafka has no such topic. */
  observe(state: TopicState | undefined, wantedReplicas: number): void {
    const what = this.ready && state && this.changeTo(state);
    if (what) this.change = { what, at: new Date() };
    this.withheld = undefined;
    this.exists = state !== undefined;
    this.last = state ?? this.last;
    this.wantedReplicas = wantedReplicas;
  }

  /** Takes in Kafka's reason for not describing it. */
  withhold(reason: BrokerError): void {
    this.withheld = reason;
  }

  /** What Kafka does not let the service do with it, known before the service first tries. */
  private obstacles(): string[] {
    const {
      needs,
      layout: { name },
    } = this;
    if (this.withheld && this.withheld.type !== 'TOPIC_AUTHORIZATION_FAILED') {
      return [`Kafka does not describe topic "${name}": ${this.withheld.message}`];
    }
    const denied = needs.filter((it) => this.withheld ?? this.last?.denied.includes(it));
    // Read and Write each bring Describe with them.
    if (this.withheld && needs.length === 0) return [this.withheld.message];
    return denied.map((operation) => lacks(onTopic(operation, name)));
  }

  /** Each names the topic. */
  problems(): string[] {
    const found = this.findings().flatMap((it) => (it ? `Topic "${this.layout.name}" ${it}` : []));
    return [...this.obstacles(), ...found];
  }

  private findings(): (string | undefined)[] {
    if (this.withheld) return [];
    if (this.awaited) return ['does not exist. It is external, so the service waits for it'];
    if (!this.ready) return [];
    if (!this.exists)
      return ['was deleted. Create it again, or restart the service to have it created'];
    const faults = [this.wrongCount(), ...this.wrongConfig(), this.fewReplicas()];
    return [this.recentChange(), ...faults, this.missingLeaders()];
  }

  private changeTo({ id, partitions }: TopicState): string | undefined {
    if (!this.last) return undefined;
    const before = this.last.partitions.length;
    // Brokers that tell no id leave only the other two signs.
    const otherId = idsDiffer(this.last.id, id);
    if (otherId || !this.exists || partitions.length < before) return 'was deleted and made again';
    if (partitions.length === before || this.layout.external) return undefined;
    return `went from ${before} to ${partitions.length} partitions`;
  }

  private recentChange(): string | undefined {
    if (!this.change || Date.now() - this.change.at.getTime() > CHANGE_SHOWN_MS) return undefined;
    return `${this.change.what}, as seen at ${this.change.at.toISOString()}`;
  }

  private wrongCount(): string | undefined {
    const actual = this.partitions;
    const { partitions, exact } = this.layout;
    if (actual === partitions || !exact) return undefined;
    return `has ${actual} partitions, but its contract says ${partitions}`;
  }

  private wrongConfig(): string[] {
    if (this.config instanceof Error)
      return [`has settings that cannot be checked: ${describeError(this.config)}`];
    return configDifferences(this.layout, this.config).map((it) => `has ${it}`);
  }

  private fewReplicas(): string | undefined {
    const fewest = Math.min(...(this.last?.partitions ?? []).map(({ replicas }) => replicas));
    if (fewest >= this.wantedReplicas || this.layout.external) return undefined;
    return `has too few replicas: ${fewest}, where it should have ${this.wantedReplicas}`;
  }

  private missingLeaders(): string | undefined {
    const partitions = this.leaderless();
    if (partitions.length === 0) return undefined;
    const more = partitions.length - PARTITIONS_NAMED;
    const named = partitions.slice(0, PARTITIONS_NAMED).join(', ');
    return `has no leader for partition ${named}${more > 0 ? ` and ${more} more` : ''}`;
  }

  private leaderless(): number[] {
    return (this.last?.partitions ?? []).flatMap((it) => (it.leader ? [] : it.partition));
  }
}
