import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { LibraryPool } from '../../database/library-pool.js';
import { Handlers } from '../../jobs/handlers.js';
import { Backlog } from '../../jobs/upkeep/backlog.js';
import { Lag } from '../../kafka/admin/lag.js';
import { Admin } from '../../kafka/client/index.js';
import { KafkaSettings } from '../../kafka/kafka-settings.js';
import type { Ownership, Status } from '../api/index.js';
import { readOwnership } from '../sql/read-ownership.js';
import { Probe } from './probe.js';
import { RollCall } from './roll-call.js';
import { ServiceReports } from './service-reports.js';

/** The overview for an outage: it comes within seconds, and says which server does not answer. */
@Injectable()
export class ServiceStatus implements OnModuleDestroy {
  private readonly admin: Admin;
  private readonly postgres: Probe<Ownership>;
  private readonly kafka: Probe<void>;

  constructor(
    settings: KafkaSettings,
    pool: LibraryPool,
    private readonly rollCall: RollCall,
    private readonly reports: ServiceReports,
    private readonly backlog: Backlog,
    private readonly lag: Lag,
    private readonly handlers: Handlers,
  ) {
    this.admin = new Admin(settings);
    this.kafka = new Probe(() => this.admin.ping());
    // Not the operators' pool: two slow searches would fill it, and look like an outage.
    this.postgres = new Probe(() => readOwnership(pool));
  }

  async read(): Promise<Status> {
    const [postgres, kafka, roll] = await Promise.all([
      this.postgres.ask(),
      this.kafka.ask(),
      this.rollCall.take(),
      this.lag.read(),
    ]);
    const { byTopic, ageMs } = this.lag.latest();
    const ownership = postgres.value ?? { instances: [], owners: [] };
    return {
      ...this.reports.overviewOf(ownership, byTopic, roll),
      time: Date.now(),
      down: { postgres: postgres.problem, kafka: kafka.problem },
      countsAgeMs: this.backlog.ageMs() ?? null,
      lagAgeMs: ageMs ?? null,
      keepsLatest: this.handlers
        .all()
        .flatMap((it) => (it.policy.keep === 'latest' ? it.type : [])),
    };
  }

  onModuleDestroy(): void {
    this.admin.close();
  }
}
