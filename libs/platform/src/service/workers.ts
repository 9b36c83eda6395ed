import { Inject, Injectable, Optional } from '@nestjs/common';
import { AppIdentity } from '../app/app-identity.js';
import { AppSettings, workersTimeMs } from '../app/app-settings.js';
import { LibraryPool } from '../database/library-pool.js';
import { Executor } from '../jobs/executor/executor.js';
import { Handlers } from '../jobs/handlers.js';
import { JobSettings } from '../jobs/job-settings.js';
import { LapseWatch } from '../jobs/leases/lapse-watch.js';
import { Backlog } from '../jobs/upkeep/backlog.js';
import { Upkeep } from '../jobs/upkeep/upkeep.js';
import { Health } from '../observability/health.js';
import { Metrics } from '../observability/metrics.js';
import type { Topic } from '../topic/define-topic.js';
import { Loop } from '../util/loop.js';
import { Formats } from '../kafka/formats/formats.js';
import { GroupMember } from '../kafka/groups/group-member.js';
import type { TopicState } from '../kafka/client/index.js';
import { forgetIds } from '../kafka/inbox/forget-ids.js';
import { Inbox } from '../kafka/inbox/inbox.js';
import { TopicConsumer } from '../kafka/inbox/topic-consumer.js';
import { KafkaSettings } from '../kafka/kafka-settings.js';
import { ORIGINS_TOPIC, originsOf } from '../kafka/origins-topic.js';
import { PUBLISHED_TOPICS } from '../kafka/outbox/outbox.js';
import { Relay } from '../kafka/outbox/relay.js';
import { Starts } from '../kafka/inbox/starts.js';
import { Topics } from '../kafka/topics.js';

export interface Lifecycle {
  start(): void | Promise<void>;
  stop(): Promise<void>;
}

/** Everything that works in a service's background, started and stopped in the right order. */
@Injectable()
export class Workers implements Lifecycle {
  private readonly members = new Map<string, GroupMember | TopicConsumer>();
  private readonly loops: Loop[];
  private stopping: Promise<void> | undefined;

  constructor(
    @Inject(PUBLISHED_TOPICS) private readonly published: Topic[],
    private readonly settings: KafkaSettings,
    private readonly jobSettings: JobSettings,
    private readonly identity: AppIdentity,
    private readonly metrics: Metrics,
    private readonly health: Health,
    private readonly topics: Topics,
    private readonly inbox: Inbox,
    private readonly starts: Starts,
    private readonly relay: Relay,
    private readonly formats: Formats,
    private readonly handlers: Handlers,
    private readonly executor: Executor,
    private readonly backlog: Backlog,
    private readonly upkeep: Upkeep,
    pool: LibraryPool,
    @Optional() private readonly app?: AppSettings,
  ) {
    const lapses = new LapseWatch(pool, identity.instanceId, (lapsed) => {
      for (const member of this.members.values()) member.evict(lapsed);
    });
    this.loops = [lapses.loop, new Loop('Inbox', () => forgetIds(pool, settings.INBOX_RETENTION))];
  }

  /** Waits for no server: with Kafka down, the API and the jobs still work. */
  async start(): Promise<void> {
    const encoded = [...this.inbox.subscriptions.values(), ...this.published];
    await this.formats.load(encoded);
    if (this.stopping) return;
    this.formats.start(encoded);
    const { settings, identity, metrics } = this;
    const shared = { settings, identity, metrics };
    let originPartitions = 1;
    const onJoin = ({ partitions }: TopicState): void => {
      originPartitions = partitions.length;
      this.executor.reassign();
    };
    const origins = new GroupMember({ ...shared, topic: ORIGINS_TOPIC, onJoin });
    this.members.set(ORIGINS_TOPIC.name, origins);
    for (const [topic, subscription] of this.inbox.subscriptions) {
      if (settings.INBOX_PAUSED) {
        this.health.register(`consumer ${topic}`, {
          critical: false,
          check: () => 'paused by INBOX_PAUSED',
        });
      } else {
        this.members.set(
          topic,
          new TopicConsumer(subscription, this.inbox, this.backlog, this.starts, shared),
        );
      }
    }
    for (const [topic, member] of this.members) {
      this.health.register(`consumer ${topic}`, { critical: false, check: () => member.problem() });
    }
    for (const topic of this.published) this.handlers.add(this.relay.handlerFor(topic));
    if (this.published.length > 0) {
      this.health.register('outbox', { critical: false, check: () => this.relay.problem() });
    }

    const specs = [
      ORIGINS_TOPIC,
      ...[...this.inbox.subscriptions.values()].map((it) => ({ ...it, access: 'Read' as const })),
      ...this.published.map((it) => ({ ...it, access: 'Write' as const })),
    ];
    this.topics.start(specs, (topic) => this.members.get(topic)?.start());
    for (const member of this.members.values())
      if (member instanceof TopicConsumer) member.prepare();
    this.executor.start(
      () => originsOf(origins.assigned(), originPartitions),
      (leaving) => this.relay.handOver(leaving),
    );
    this.upkeep.start();
    for (const loop of this.loops) loop.start();
  }

  stop(): Promise<void> {
    return (this.stopping ??= this.stopInOrder());
  }

  private async stopInOrder(): Promise<void> {
    const deadline =
      performance.now() + workersTimeMs(this.app, this.jobSettings.JOB_HANDOVER_TIMEOUT);
    await this.topics.stop();
    // Jobs go on while the groups are left, so the rebalance is under way when the leases go.
    await Promise.all([...this.members.values()].map((member) => member.stop()));
    await Promise.all([
      this.executor.stop(Math.max(0, deadline - performance.now())),
      this.upkeep.stop(),
      ...this.loops.map((loop) => loop.stop()),
    ]);
    this.relay.close();
    await this.formats.stop();
  }
}
