import { Injectable, Logger } from '@nestjs/common';
import { LibraryPool } from '../../database/library-pool.js';
import { KafkaSettings } from '../kafka-settings.js';
import { layoutOf, type TopicSpec } from '../layout.js';

const SETTLE = {
  name: 'settle key spread',
  text: `
    INSERT INTO waybill.key_spread VALUES ($1, $2) ON CONFLICT (topic) DO UPDATE
    SET partitions = CASE WHEN $3 THEN excluded.partitions
      ELSE least(key_spread.partitions, excluded.partitions) END
    RETURNING partitions`,
};

/**
 * Over how many partitions the outbox spreads a topic's keys. Another count would move the keys, and
 * let new messages overtake unread ones. So the count of the first send holds, for every instance
 * and through restarts, until the contract agrees to a new one or the topic no longer has that many.
 * An external topic's owner decides alone, and its other producers move their keys too.
 */
@Injectable()
export class KeySpread {
  private readonly logger = new Logger('Outbox');
  private readonly settled = new Map<string, { actual: number; spread: number }>();

  constructor(
    private readonly settings: KafkaSettings,
    private readonly pool: LibraryPool,
  ) {}

  /** `actual` is how many partitions the topic has now. */
  async of(spec: TopicSpec, actual: number): Promise<number> {
    const { name } = spec;
    const known = this.settled.get(name);
    if (known?.actual === actual) return known.spread;
    const { partitions, external } = layoutOf(this.settings, spec);
    const [row] = await this.pool.run<{ partitions: number }>(SETTLE, [
      name,
      actual,
      external || partitions === actual,
    ]);
    const spread = row?.partitions ?? actual;
    this.settled.set(name, { actual, spread });
    if (spread < actual) {
      this.logger.warn(
        `To keep their order, keys stay on the first ${spread} partitions of "${name}" until its contract says ${actual}`,
      );
    } else if (known && known.spread !== spread) {
      this.logger.warn(
        `Keys of "${name}" move from ${known.spread} partitions to ${spread}, so new messages can overtake unread ones`,
      );
    }
    return spread;
  }
}
