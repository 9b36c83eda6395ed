import type { Findings } from './checker.js';
import type { Run, RunOptions } from './run.js';

const EXAMPLES = 5;

export type Report = ReturnType<typeof createReport>;

/** As the instances' logs give the time. */
export const clock = (date: Date) => date.toISOString().slice(11, 19);

export function createReport({ seed, seconds, sabotage }: RunOptions, { findings, ...run }: Run) {
  const count = (kind: keyof Findings) =>
    Object.values(findings).reduce((sum, found) => sum + found[kind].length, 0);
  const wrong = Object.entries(findings).flatMap(([place, found]) =>
    Object.entries<string[]>({ ...found })
      .filter(([, items]) => items.length > 0)
      .map(([kind, items]) => `${place}: ${items.length} ${kind}, such as ${examples(items)}`),
  );
  return {
    seed,
    seconds,
    sabotage,
    lost: count('lost'),
    duplicated: count('duplicated'),
    reordered: count('reordered'),
    unexpected: count('unexpected'),
    faults: run.timeline.length,
    problems: [...wrong, ...run.wrongs, ...run.crashes.map((crash) => `ended unasked: ${crash}`)],
    ...run,
  };
}

export function printReport(report: Report) {
  const { sent, faults, lost, duplicated, reordered, unexpected, handover, slowest } = report;
  console.log(
    `\nSet-up took ${report.setUpSeconds} s, the load ${report.loadSeconds} s and the drain ${report.drainSeconds} s.`,
  );
  console.log(
    `The slowest message took ${slowest.seconds.toFixed(1)} s, from ${clock(slowest.sentAt)}.`,
  );
  console.log(`${report.sharedCommit} messages shared their commit with another.`);
  if (handover) printHandover(handover);
  console.log(
    `${sent} messages through ${faults} faults: ${lost} lost, ${duplicated} applied twice, ` +
      `${reordered} out of order, ${unexpected} unexpected.`,
  );
  for (const problem of report.problems) console.log(`WRONG: ${problem}`);
}

function printHandover(handover: NonNullable<Run['handover']>) {
  const line = (label: string, seconds: number, limit?: number) => {
    const verdict = limit ? `(within ${limit} s: ${seconds <= limit ? 'yes' : 'NO'})` : '';
    console.log(`${label.padEnd(54)}${seconds.toFixed(1).padStart(5)} s ${verdict}`);
  };
  line('Longest gap between pulses with no fault', handover.calmPause);
  line('Rolling restart, longest gap on origins that stay put', handover.stayingPause);
  line('Rolling restart, longest gap on origins that move', handover.movingPause, 3);
  line('From kill -9 until all of its origins run again', handover.afterKill, 5);
  line('From a freeze until all of its origins run again', handover.afterFreeze, 15);
}

function examples(items: string[]) {
  return JSON.stringify(items.slice(0, EXAMPLES));
}
