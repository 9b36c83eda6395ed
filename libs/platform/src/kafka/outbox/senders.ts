import type { StatementPool } from '../../database/statement-pool.js';
import type { Job } from '../../jobs/job.js';
import { Budget } from '../../util/budget.js';
import type { Producer, ProducerId } from '../client/index.js';

// By default a broker forgets a producer after a day, and with it that it was shut out.
const ENROL = {
  name: 'enrol sender',
  text: `
    WITH held AS (
      SELECT origin FROM waybill.lease
      WHERE (origin, epoch) IN (SELECT * FROM unnest($1::smallint[], $2::bigint[])) AND groups IS NULL
    ), own AS (
      INSERT INTO waybill.sender SELECT origin, $3, $4 FROM held ON CONFLICT DO NOTHING
    ), expired AS (
      DELETE FROM waybill.sender
      WHERE origin IN (TABLE held) AND (cluster, producer) <> ($3, $4) AND replaced_at < now() - interval '1 day'
    )
    UPDATE waybill.sender SET replaced_at = coalesce(replaced_at, clock_timestamp())
    WHERE origin IN (TABLE held) AND CASE WHEN (cluster, producer) = ($3, $4) THEN replaced_at IS NOT NULL
      ELSE coalesce(replaced_at, now()) >= now() - interval '1 day' END
    RETURNING origin, cluster, producer::text, date_part('epoch', replaced_at) * 1000 AS "replacedAt"`,
};

const WITHDRAW = {
  name: 'withdraw sender',
  text: `
    DELETE FROM waybill.sender WHERE replaced_at IS NULL AND (origin, cluster, producer) IN (
      SELECT * FROM unnest($1::smallint[], $2::text[], $3::bigint[])
    )`,
};

interface Rival {
  origin: number;
  cluster: string;
  producer: string;
  replacedAt: number;
}

interface Enrolment {
  epoch: string;
  id: ProducerId;
  cluster: string;
  rivals: Rival[];
}

/**
 * Which producers have sent each origin's messages. An instance writes its id down before its first
 * send, and takes it back if it hands the origin over with every send answered. An id that is left
 * is of an instance whose last request may yet reach a broker, after its successor's.
 */
export class Senders {
  private readonly byOrigin = new Map<number, Enrolment>();
  /** Two statements at once could take the same rows in different orders. */
  private readonly inTurn = new Budget(1);

  constructor(
    private readonly pool: StatementPool,
    private readonly producer: Pick<Producer, 'isCurrent' | 'retire'>,
  ) {}

  /**
   * Enrols `id` for the jobs' origins. Returns by group the other ids that may have sent its jobs. That
   * rests on the group's first job alone, so whoever sends that one again finds the same.
   */
  async rivalsOf(jobs: Job[], id: ProducerId, cluster: string): Promise<Map<string, bigint[]>> {
    if (jobs.some((job) => !this.isEnrolled(job, id))) {
      await this.inTurn.run(() => this.enrol(jobs, id, cluster));
    }
    const found = new Map<string, bigint[]>();
    for (const { origin, group, createdAt } of jobs) {
      const rivals = this.byOrigin.get(origin)?.rivals;
      if (!rivals?.length || found.has(group)) continue;
      found.set(
        group,
        rivals.filter((it) => createdAt <= it.replacedAt).map((it) => BigInt(it.producer)),
      );
    }
    return found;
  }

  /** If it fails, the next owner only takes more care than it had to. */
  async withdraw(origins: number[]): Promise<void> {
    const withdrawn = this.inTurn.run(async () => {
      const own = [...this.byOrigin].filter(([origin]) => origins.includes(origin));
      for (const [origin] of own) this.byOrigin.delete(origin);
      if (own.length === 0) return;
      await this.pool.run(WITHDRAW, [
        own.map(([origin]) => origin),
        own.map(([, { cluster }]) => cluster),
        own.map(([, { id }]) => String(id.number)),
      ]);
    });
    await withdrawn.catch(() => undefined);
  }

  private isEnrolled({ origin, epoch }: Job, id: ProducerId): boolean {
    const known = this.byOrigin.get(origin);
    return known?.epoch === epoch && known.id === id;
  }

  private async enrol(jobs: Job[], id: ProducerId, cluster: string): Promise<void> {
    const due = jobs.filter((job) => !this.isEnrolled(job, id));
    const epochs = new Map(due.map(({ origin, epoch }) => [origin, epoch]));
    // An id that has been given up sends nothing, and must not replace its successor.
    if (epochs.size === 0 || !this.producer.isCurrent(id)) return;
    const values = [[...epochs.keys()], [...epochs.values()], cluster, String(id.number)];
    const rows = await this.pool.run<Rival>(ENROL, values);
    // Another instance has had the origin since, and its fence, which bears this id, may be on its way.
    if (rows.some((it) => it.cluster === cluster && BigInt(it.producer) === id.number)) {
      return this.producer.retire(id);
    }
    for (const [origin, epoch] of epochs) {
      const rivals = rows.filter((it) => it.origin === origin && it.cluster === cluster);
      this.byOrigin.set(origin, { epoch, id, cluster, rivals });
    }
  }
}
