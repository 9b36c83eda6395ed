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
    SELECT is_first AS "isFirst", true AS "isNew" FROM added
    UNION ALL SELECT is_first, false FROM waybill.topic_id WHERE topic = $1 AND id = $2`,
};

/**
 * The ids that Kafka has had for each of the service's topics. They are in Postgres because Kafka
 * keeps no trace of a topic that was deleted, perhaps while no instance was running.
 */
export class TopicIds {
  private readonly logger = new Logger('Inbox');
  private readonly isFirst = new Map<string, boolean>();

  constructor(
    private readonly pool: StatementPool,
    private readonly metrics: Metrics,
  ) {}

  /**
   * Records an id, and reports it once if it replaces another. Returns what sets this topic's
   * offsets apart from those of earlier ones of its name, which for the first is nothing.
   */
  async record(topic: string, id: string | undefined): Promise<string | undefined> {
    if (id === undefined) return undefined;
    const key = `${topic} ${id}`;
    // A row that another instance inserts meanwhile is in neither half of the first answer.
    while (!this.isFirst.has(key)) {
      const [row] = await this.pool.run<{ isFirst: boolean; isNew: boolean }>(RECORD, [topic, id]);
      if (!row) continue;
      this.isFirst.set(key, row.isFirst);
      this.report(topic, row.isNew && !row.isFirst);
    }
    return this.isFirst.get(key) ? undefined : id;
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
