import type { ConsumerTiming } from '@app/platform/ops/api';
import { formatMillis } from '@app/platform/tooling/util';
import { NothingFound } from './exit-codes.js';
import { OpsClient, type CommonOptions } from './ops-client.js';
import { printJson, printTable } from './output.js';
import { pollLimits, type PollInputs, type PollLimits } from './poll-limits.js';

export interface TuneOptions extends CommonOptions {
  p95?: number;
  interval?: number;
  consumers?: number;
}

interface Advice extends PollInputs, PollLimits {
  service: string;
  topic: string;
  records: number;
  /** The p95 comes from a small store, whose commit costs more than its records do. */
  lightLoad: boolean;
}

/** On a quiet topic one record bears a whole commit, so the advice would be far too cautious. */
const SMALL_STORE = 100;

const HEAD = ['SERVICE', 'TOPIC', 'MEASURED', 'P95', 'CONSUMERS', 'PER GROUP', 'PER CONSUMER'];

export async function tune(chosen: string | undefined, options: TuneOptions): Promise<void> {
  const client = await OpsClient.connect(options);
  const advice: Advice[] = [];
  for (const service of client.services(chosen)) {
    advice.push(...advise(service, await client.get(`${service}/timing`), options));
  }
  if (advice.length === 0) {
    throw new NothingFound('Nothing is measured yet. Send some load first, or give --p95.');
  }
  if (options.json) return printJson(advice);

  const rows = advice.map((it) => {
    const p95 = `${Number(it.p95Ms.toPrecision(3))}ms`;
    return [
      it.service,
      it.topic,
      it.records,
      p95,
      it.consumers,
      it.groupRecords,
      it.consumerRecords,
    ];
  });
  printTable(HEAD, rows);
  // The settings are the service's, so its slowest topic decides.
  const slowest = new Map(
    advice.toSorted((a, b) => a.p95Ms - b.p95Ms).map((it) => [it.service, it]),
  );
  for (const it of slowest.values()) console.log(`\n${verdict(it)}`);
}

function advise(service: string, timing: ConsumerTiming, options: TuneOptions): Advice[] {
  const { topics, ...settings } = timing;
  return topics.flatMap(({ topic, records, partitions, storeSize, p95Ms: measured }) => {
    const p95Ms = options.p95 ?? measured;
    if (p95Ms === null) {
      console.error(`${service} has stored nothing of ${topic} yet.`);
      return [];
    }
    const inputs: PollInputs = {
      ...settings,
      p95Ms,
      partitions,
      consumers: options.consumers ?? settings.consumers,
      maxPollIntervalMs: options.interval ?? settings.maxPollIntervalMs,
    };
    const lightLoad = options.p95 === undefined && storeSize < SMALL_STORE;
    return { service, topic, records, lightLoad, ...inputs, ...pollLimits(inputs) };
  });
}

function verdict(it: Advice): string {
  const interval = formatMillis(it.maxPollIntervalMs);
  const capped =
    it.mostRecords < it.consumerRecords
      ? `, as one store may take ${formatMillis(it.storeTimeoutMs)}`
      : '';
  const doubt = it.lightLoad
    ? 'the load is too light to tell. Measure under load before following these figures'
    : 'a full batch would take too long';
  return [
    `${it.service}: going by ${it.topic}, ${it.fits ? 'the settings fit' : doubt}.`,
    `  KAFKA_MAX_POLL_RECORDS is ${it.maxPollRecords}; keep it at most ${Math.max(1, it.mostRecords)}${capped}.`,
    `  KAFKA_MAX_POLL_INTERVAL is ${interval}; ${it.maxPollRecords} records need ${formatMillis(it.leastIntervalMs)}.`,
  ].join('\n');
}
