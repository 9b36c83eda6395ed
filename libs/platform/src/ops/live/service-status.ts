import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { LibraryPool } from '../../database/library-pool.js';
import { Handlers } from '../../jobs/handlers.js';
import { Backlog } from '../../jobs/upkeep/backlog.js';
import { Lag } from '../../kafka/admin/lag.js';
import { Admin } from '../../kafka/client/index.js';
import { KafkaSettings } from '../../kafka/kafka-settings.js';
import { Health, type HealthReport } from '../../observability/health.js';
import type { Ownership, Status } from '../api/index.js';
import { readOwnership } from '../sql/read-ownership.js';
import { Probe } from './probe.js';
import { ServiceReports } from './service-reports.js';

/** The overview for an outage: it comes within seconds, and says which server does not answer. */
@Injectable()
export class ServiceStatus implements OnModuleDestroy {
  private readonly admin: Admin;
  private readonly postgres: Probe<Ownership>;
  private readonly kafka: Probe<void>;
  private readonly checks: Probe<HealthReport>;

  constructor(
    settings: KafkaSettings,
    pool: LibraryPool,
    health: Health,
    private readonly reports: ServiceReports,
    private readonly backlog: Backlog,
    private readonly lag: Lag,
    private readonly handlers: Handlers,
  ) {
    this.admin = new Admin(settings);
    this.kafka = new Probe(() => this.admin.ping());
    // Not the operators' pool: two slow searches would fill it, and look like an outage.
    this.postgres = new Probe(() => readOwnership(pool));
    this.checks = new Probe(() => health.report());
  }

  async read(): Promise<Status> {
    const [postgres, kafka, health] = await Promise.all([
      this.postgres.ask(),
      this.kafka.ask(),
      this.checks.ask(),
      this.lag.read(),
    ]);
    const { byTopic, ageMs } = this.lag.latest();
    const ownership = postgres.value ?? { instances: [], owners: [] };
    return {
      ...this.reports.overviewOf(
        ownership,
        byTopic,
        health.value?.checks ?? { health: health.problem ?? 'ok' },
      ),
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
