import { SERVICES, type Chain, type Service } from './chain.js';
import { compare, compareInOrder, type Findings } from './checker.js';

const ENTRIES = `
  SELECT id, cause, type, outcome, group_key AS key FROM waybill.history WHERE type <> 'pulse' ORDER BY at`;

/** History must hold one entry for each job that took effect or died, in order, and no other. */
export async function checkHistory({ query }: Chain): Promise<Record<string, Findings>> {
  const read = async (service: Service) => {
    const entries = await query(service, ENTRIES);
    return {
      sent: entries.filter(({ type }) => type.startsWith('publish:')),
      ended: entries.filter(({ type }) => !type.startsWith('publish:')),
      applied: await query(service, 'SELECT job, stage, key, position::int AS n FROM applied'),
      dead: await query(service, 'SELECT id FROM waybill.dead_job'),
    };
  };
  const stored = { first: await read('first'), second: await read('second') };

  const findings: Record<string, Findings> = {};
  for (const service of SERVICES) {
    const { ended, applied, dead } = stored[service];
    const effects = new Map(
      applied.map((it) => [it.job, { key: `${it.stage} ${it.key}`, n: it.n }]),
    );
    const done = ended.filter(({ outcome }) => outcome === 'done');
    findings[`history of ${service}`] = compareInOrder(
      [...effects.values()],
      done.map(({ id }) => effects.get(id) ?? { key: id, n: 0 }),
    );
    findings[`dead letters in the history of ${service}`] = compare(
      dead.map(({ id }) => id),
      ended.filter(({ outcome }) => outcome !== 'done').map(({ id }) => id),
    );
  }

  const { first, second } = stored;
  findings['causes of published messages'] = compare(
    first.applied.map(({ job }) => job),
    first.sent.map(({ cause }) => cause),
  );
  // Whether each message arrived is checked elsewhere, with an allowance for what Kafka itself lost.
  const received = second.ended.filter(({ type }) => type.startsWith('message:'));
  const causes = compare(
    first.sent.map(({ id }) => id),
    received.map(({ cause }) => cause),
  );
  findings['causes of received messages'] = { ...causes, lost: [] };
  return findings;
}
