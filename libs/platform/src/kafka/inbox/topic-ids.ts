import { Logger } from '@nestjs/common';
import type { StatementPool } from '../../database/statement-pool.js';
import type { Metrics } from '../../observability/metrics.js';

// Of several instances, only the one that inserts the row is told that the id is new.
const RECORD = {
  name: 'record topic id',
  text: `
    WITH added AS (
      INSERT INTO waybill.topic_id (topic, id, is_first)
      SELECT $1, $2, NOT EXISTS (SELECT FROM waybill.topic_id WHERE topic = $1)
      ON CONFLICT DO NOTHING RETURNING is_first
    )
    SELECT *, (SELECT date_part('epoch', stamped_after) * 1000 FROM waybill.inbox_epochs) AS "epochsAfter" FROM (
      SELECT is_first AS "isFirst", true AS "isNew" FROM added
      UNION ALL SELECT is_first, false FROM waybill.topic_id WHERE topic = $1 AND id = $2
    ) AS found`,
};

interface Row {
  isFirst: boolean;
  isNew: boolean;
  epochsAfter: number | null;
}

/** What tells a message from an earlier one that had its offset, and perhaps its timestamp too. */
export interface Lineage {
  /** Set for a topic that replaced another of its name. */
  topicId?: string;
  /** A message that is stamped after this time is known by its leader epoch as well. */
  epochsAfter: number;
}

/**
 * The ids that Kafka has had for each of the service's topics. They are in Postgres because Kafka
 * keeps no trace of a topic that was deleted, perhaps while no instance was running.
 */
export class TopicIds {
  /** By topic, the id that this instance has last met. Some brokers give none. */
  readonly latest = new Map<string, string | undefined>();

  private readonly logger = new Logger('Inbox');
  private readonly known = new Map<string, Lineage>();

  constructor(
    private readonly pool: StatementPool,
    private readonly metrics: Metrics,
  ) {}

  /** Records an id, and reports it once if it replaces another. */
  async record(topic: string, id: string | undefined): Promise<Lineage> {
    this.latest.set(topic, id);
    if (id === undefined) return { epochsAfter: Infinity };
    const key = `${topic} ${id}`;
    // A row that another instance inserts meanwhile is in neither half of the first answer.
    while (!this.known.has(key)) {
      const [row] = await this.pool.run<Row>(RECORD, [topic, id]);
      if (!row) continue;
      const { isFirst, isNew, epochsAfter } = row;
      this.known.set(key, {
        topicId: isFirst ? undefined : id,
        epochsAfter: epochsAfter ?? -Infinity,
      });
      this.report(topic, isNew && !isFirst);
    }
    return this.known.get(key) as Lineage;
  }

  private report(topic: string, recreated: boolean): void {
    const help = 'Times that a consumed topic was found deleted and made again';
    // Counting 0 starts the series, so that an alert can see its first increase.
    this.metrics.counter('topics_recreated_total', help, ['topic']).inc({ topic }, +recreated);
    if (!recreated) return;
    this.logger.error(
      `Topic "${topic}" was deleted and made again. Reading it from its start; ` +
        'messages of the old topic that had not been read are gone.',
    );
  }
}
