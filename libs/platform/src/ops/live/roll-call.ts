import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AppIdentity } from '../../app/app-identity.js';
import { LibraryPool } from '../../database/library-pool.js';
import { Notifications } from '../../database/notifications.js';
import { Pauses } from '../../jobs/pauses.js';
import { Health } from '../../observability/health.js';
import { settlesWithin } from '../../util/promises.js';
import { readRoll } from '../sql/read-ownership.js';
import { Probe } from './probe.js';

const CHANNEL = 'waybill_roll_call';
const PATIENCE_MS = 2000;
/** At 6 bytes for a character at worst, an entry still fits a notification. */
const MAX_CHARS = 1000;

/** The check under which an instance that does not answer is listed. */
export const SILENT = 'instance';

/** What one check has found on one instance. */
export interface Finding {
  instance: string;
  check: string;
  problem: string;
}

export interface Roll {
  /** Those that have answered, and those that should have. */
  instances: string[];
  findings: Finding[];
}

type Entry =
  | [kind: 'call', call: string, from: string, readPauses: boolean]
  | [kind: 'finding', call: string, from: string, check: string, problem: string]
  | [kind: 'end', call: string, from: string];

/**
 * Asks every instance for its health, by NOTIFY. So a report is never stale, an instance whose event
 * loop is blocked shows by its silence, and a service that nobody watches pays nothing.
 */
@Injectable()
export class RollCall {
  private readonly calls = new Map<string, (entry: Entry) => void>();
  private readonly own = new Probe(() => this.health.report());
  private readonly others = new Probe(() => this.callOthers(false));

  constructor(
    private readonly identity: AppIdentity,
    private readonly health: Health,
    private readonly pool: LibraryPool,
    private readonly pauses: Pauses,
    private readonly notifications: Notifications,
  ) {
    notifications.listen(CHANNEL, {
      onMessage: (payload) => (JSON.parse(payload) as Entry[]).forEach((it) => this.hear(it)),
    });
  }

  /** It comes within seconds, in an outage too. */
  async take(): Promise<Roll> {
    const [own, { value: others, problem }] = await Promise.all([this.find(), this.others.ask()]);
    const instance = this.identity.instanceId;
    const unasked = { instance, check: 'instances', problem: `cannot ask the others: ${problem}` };
    return {
      instances: [instance, ...(others?.instances ?? [])],
      findings: [...own, ...(others?.findings ?? [unasked])],
    };
  }

  /** Has the others read the pauses now, and gives those that have not said that they did. */
  async spreadPauses(): Promise<string[]> {
    const { findings } = await this.callOthers(true);
    return findings.filter(({ check }) => check === SILENT).map(({ instance }) => instance);
  }

  private async find(): Promise<Finding[]> {
    const { value, problem: failure = 'ok' } = await this.own.ask();
    return Object.entries(value?.checks ?? { health: failure })
      .filter(([, problem]) => problem !== 'ok')
      .map(([check, problem]) => ({ instance: this.identity.instanceId, check, problem }));
  }

  private async callOthers(readPauses: boolean): Promise<Roll> {
    const { instanceId } = this.identity;
    const expected = (await readRoll(this.pool)).filter(({ id }) => id !== instanceId);
    if (expected.length === 0) return { instances: [], findings: [] };

    const [call, answered, findings] = [randomUUID(), new Set<string>(), [] as Finding[]];
    let isListening = false;
    const complete = new Promise<void>((resolve) => {
      this.calls.set(call, (entry) => {
        isListening = true;
        const instance = entry[2];
        if (entry[0] === 'finding') findings.push({ instance, check: entry[3], problem: entry[4] });
        if (entry[0] === 'end') answered.add(instance);
        if (expected.every(({ id }) => answered.has(id))) resolve();
      });
    });
    try {
      await this.send([['call', call, instanceId, readPauses]]);
      await settlesWithin(complete, PATIENCE_MS);
    } finally {
      this.calls.delete(call);
    }

    // One that has died and whose origins have moved on holds nothing up.
    const silent = expected.filter(
      ({ id, isAlive, owns }) => !answered.has(id) && (isAlive || owns),
    );
    for (const { id, isAlive } of silent) {
      findings.push({ instance: id, check: SILENT, problem: silenceOf(isAlive, isListening) });
    }
    return { instances: [...answered, ...silent.map(({ id }) => id)], findings };
  }

  private hear(entry: Entry): void {
    this.calls.get(entry[1])?.(entry);
    if (entry[0] !== 'call' || entry[2] === this.identity.instanceId) return;
    // If this fails, the caller reports the silence.
    this.answer(entry[1], entry[3]).catch(() => undefined);
  }

  private async answer(call: string, readPauses: boolean): Promise<void> {
    if (readPauses) await this.pauses.read();
    const from = this.identity.instanceId;
    const entries = (readPauses ? [] : await this.find()).map(({ check, problem }): Entry => [
      'finding',
      call,
      from,
      check,
      problem.slice(0, MAX_CHARS),
    ]);
    await this.send([...entries, ['end', call, from]]);
  }

  private send(entries: Entry[]): Promise<void> {
    return this.notifications.broadcast(
      CHANNEL,
      entries.map((it) => JSON.stringify(it)),
    );
  }
}

function silenceOf(isAlive: boolean, isListening: boolean): string {
  if (!isAlive)
    return 'does not answer, and its leases have run out: its jobs wait for a new owner';
  if (!isListening)
    return "cannot be asked: Postgres's notifications do not reach the one that asks";
  return `gave no answer within ${PATIENCE_MS / 1000} s: its event loop is blocked, or it has just died or lost Postgres`;
}
