import type { Lab } from './lab.js';

/** After the first round, a baseline this far behind the best one of its row runs no more. */
const STILL_IN_THE_RACE = 0.8;
/** A median is steady once its standard error is within this share of it. */
const STEADY = 0.03;
/** A brief row gets at most this many times the rounds of the others. */
const MORE_ROUNDS = 5;
const RUN_TIMEOUT_MS = 15 * 60_000;

type Figures = number | Record<string, number>;

export interface Entrant {
  name: string;
  /** One run, which throws unless all work was done, and in order. Entrants may share one. */
  run: (lab: Lab) => Promise<Figures>;
  /** Which figure counts, if a run returns several. */
  figure?: string;
  /** Left out by `--waybill-only`. */
  peer?: boolean;
}

export interface Row {
  name: string;
  /** More is better in a unit that ends in `/s`, and less in any other. */
  unit: string;
  waybill: Entrant;
  /** The best of these, or a fixed limit. */
  baseline: Entrant[] | number;
  /** The ratio to reach. */
  target?: number;
  /** For a reading that is too long to repeat, and is no contest of speed. */
  once?: boolean;
  /** For a run so short that it varies much. It is repeated until its medians are steady. */
  brief?: boolean;
}

export type Result = Awaited<ReturnType<typeof race>>[number];

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** The range of the values, as a share of their median. */
export function spread(values: number[]) {
  return (Math.max(...values) - Math.min(...values)) / median(values);
}

function isSteady(values: number[]) {
  const middle = median(values);
  // For a normal distribution, this is the median's standard error.
  const error = (1.86 * median(values.map((it) => Math.abs(it - middle)))) / values.length ** 0.5;
  return values.length >= 5 && error <= STEADY * middle;
}

export const format = (value: number) =>
  value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** Runs all entrants of a family's rows in turn, round after round, and compares their medians. */
export async function race(lab: Lab, rows: Row[]) {
  const runs = new Map<Entrant['run'], Figures[]>();
  const figuresOf = ({ run, figure = '' }: Entrant) =>
    runs.get(run)?.map((each) => (typeof each === 'number' ? each : each[figure]!)) ?? [];
  const ratio = ({ unit }: Row, a: number, b: number) => (unit.endsWith('/s') ? a / b : b / a);
  const compare = (row: Row, a: Entrant, b: Entrant) =>
    ratio(row, median(figuresOf(a)), median(figuresOf(b)));
  const bestOf = (row: Row, entrants: Entrant[]) =>
    entrants.toSorted((a, b) => compare(row, b, a) - 1)[0];

  const contests = rows.map((row) => {
    const all = typeof row.baseline === 'number' ? [] : row.baseline;
    return { row, rivals: all.filter(({ peer }) => !(peer && lab.options.waybillOnly)) };
  });
  const { rounds } = lab.options;
  const goesOn = ({ row, rivals }: (typeof contests)[number], round: number) => {
    if (round <= rounds) return round === 1 || !row.once;
    const decisive = [row.waybill, bestOf(row, rivals) ?? row.waybill];
    return row.brief && rounds > 1 && !decisive.every((it) => isSteady(figuresOf(it)));
  };
  for (let round = 1; round <= rounds * MORE_ROUNDS; round++) {
    const entrants = contests
      .filter((contest) => goesOn(contest, round))
      .flatMap(({ row, rivals }) => [row.waybill, ...rivals].map((entrant) => ({ row, entrant })))
      .filter((a, at, all) => at === all.findIndex((b) => b.entrant.run === a.entrant.run));
    // In alternate directions, so that nobody always goes first.
    for (const { row, entrant } of round % 2 ? entrants : entrants.toReversed()) {
      const figures = await runOnce(lab, row, entrant, round);
      runs.set(entrant.run, [...(runs.get(entrant.run) ?? []), figures]);
    }
    for (const contest of round === 1 ? contests : []) {
      const { row, rivals } = contest;
      const best = bestOf(row, rivals)!;
      contest.rivals = rivals.filter(
        (rival) => rival === best || compare(row, rival, best) >= STILL_IN_THE_RACE,
      );
    }
  }

  return contests.map(({ row, rivals }) => {
    const best = bestOf(row, rivals);
    const limit = typeof row.baseline === 'number' ? row.baseline : null;
    const waybill = median(figuresOf(row.waybill));
    const baseline = best ? median(figuresOf(best)) : limit;
    return {
      name: row.name,
      unit: row.unit,
      waybill,
      baseline,
      baselineName: best?.name ?? (limit === null ? null : 'the limit'),
      ratio: baseline === null ? null : ratio(row, waybill, baseline),
      target: row.target ?? null,
      waybillRuns: figuresOf(row.waybill),
      baselineRuns: best ? figuresOf(best) : [],
    };
  });
}

async function runOnce(lab: Lab, row: Row, entrant: Entrant, round: number) {
  lab.label = `${row.name}${entrant === row.waybill ? '' : '-baseline'}-${round}`;
  const title = `${row.name}, round ${round}, ${entrant.name}`;
  const limitMs = RUN_TIMEOUT_MS + (lab.options.soakMinutes ?? 0) * 60_000;
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('The run took too long')), limitMs);
  });
  try {
    const figures = await Promise.race([entrant.run(lab), timeout]);
    const shown =
      typeof figures === 'number'
        ? `${format(figures)} ${row.unit}`
        : Object.entries(figures)
            .map(([name, value]) => `${name} ${format(value)}`)
            .join(', ');
    console.log(`  ${title}: ${shown}`);
    await lab.stopContestants();
    return figures;
  } catch (cause) {
    throw new Error(`${title} failed`, { cause });
  } finally {
    clearTimeout(timer);
    await lab.endRun();
  }
}
