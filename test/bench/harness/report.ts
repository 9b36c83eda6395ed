import Table from 'cli-table3';
import { execa } from 'execa';
import { readFileSync } from 'node:fs';
import { arch, availableParallelism, cpus, loadavg, totalmem, type } from 'node:os';
import { KAFKA_VERSION } from '../../../libs/cli/src/stack/kafka-jars.js';
import { NODE } from './contestant.js';
import type { Lab } from './lab.js';
import { format, spread, type Result } from './race.js';
import { PEERS } from './set-up.js';

const loadAtStart = loadavg()[0]!;

/** Describes the machine and the servers, and refuses a Postgres whose commits are not durable. */
export async function describeSetting(lab: Lab) {
  const [postgres] = await lab.administer(`
    SELECT current_setting('server_version') AS version, current_setting('fsync') AS fsync,
      current_setting('synchronous_commit') AS commits, current_setting('shared_buffers') AS buffers`);
  if (postgres.fsync === 'off' || postgres.commits === 'off') {
    throw new Error('Postgres must have fsync and synchronous_commit on');
  }
  const version = (folder: string) => (name: string) =>
    `${name} ${JSON.parse(readFileSync(`${folder}/${name}/package.json`, 'utf8')).version}`;
  const { scale, rounds, profile } = lab.options;
  return [
    `${availableParallelism()} cores of ${cpus()[0]?.model}, ${format(totalmem() / 2 ** 30)} GiB, ` +
      `${type()} ${arch()}, load ${format(loadAtStart)} at the start`,
    `Node ${(await execa(NODE, ['--version'])).stdout}, ` +
      `Postgres ${postgres.version} with ${postgres.buffers} of buffers, ` +
      `Kafka ${process.env.KAFKA_BROKERS ? 'at KAFKA_BROKERS' : KAFKA_VERSION}`,
    [
      ...['@nestjs/core', 'typeorm', 'kafkajs'].map(version('node_modules')),
      ...PEERS.map(version('test/bench/node_modules')),
    ].join(', '),
    `Scale ${scale}, rounds ${rounds}${profile ? ', slowed by the profiler' : ''}`,
  ].join('\n');
}

export function tabulate(results: Result[]) {
  const table = new Table({
    head: [
      'Name',
      'Unit',
      'Waybill',
      'Spread',
      'Baseline',
      'Spread',
      'Which is',
      'Ratio',
      'Target',
      '',
    ],
    colAligns: [
      'left',
      'left',
      'right',
      'right',
      'right',
      'right',
      'left',
      'right',
      'right',
      'left',
    ],
    style: { head: [], border: [], compact: true },
  });
  const cell = (value: number | null) => (value === null ? '' : format(value));
  const range = (runs: number[]) =>
    runs.length < 2 ? '' : `${Math.round(100 * spread(runs))}% in ${runs.length}`;
  for (const result of results) {
    const { name, unit, baselineName, ratio, target } = result;
    const verdict = ratio === null || target === null ? '' : ratio >= target ? 'met' : 'MISSED';
    const ours = [cell(result.waybill), range(result.waybillRuns)];
    const theirs = [cell(result.baseline), range(result.baselineRuns), baselineName];
    table.push([name, unit, ...ours, ...theirs, cell(ratio), cell(target), verdict]);
  }
  return table.toString();
}
