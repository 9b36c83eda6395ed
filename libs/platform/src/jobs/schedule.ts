import { Cron, CronPattern } from 'croner';

// By croner's own rule "30 3,15 * * *" would be an interval, and lose a run or gain one.
const RULES = { mode: '5-or-6-parts', fixedTimeRule: 'no-wildcard' } as const;

/** Throws if the pattern is not one of five or six fields, or names a day that does not exist. */
export function scheduleOf(cron: string, timeZone = 'UTC'): Cron {
  const { isFixedTime } = new CronPattern(cron, undefined, RULES);
  const inUtc = new Cron(cron, { ...RULES, utcOffset: 0 });
  if (!inUtc.nextRun()) throw new RangeError('No date matches it, so the job would never run');
  if (timeZone === 'UTC') return inUtc;
  return isFixedTime
    ? new TimesOfDay(cron, timeZone, inUtc)
    : new Cron(cron, { ...RULES, timezone: timeZone });
}

/** As it is stored, such as `Europe/Berlin 0 6 * * *`. */
export function scheduleText(schedule: Cron): string {
  return `${schedule.options.timezone ?? 'UTC'} ${schedule.getPattern()}`;
}

/** Undefined for what this release cannot read, such as a zone that only a later one knows. */
export function parseSchedule(text: string): Cron | undefined {
  const [zone, ...fields] = text.split(' ');
  try {
    return scheduleOf(fields.join(' '), zone);
  } catch {
    return undefined;
  }
}

/** Where the clocks skip the last hour of a day, as in Greenland, croner drops that hour's run. */
class TimesOfDay extends Cron {
  private readonly clock: Intl.DateTimeFormat;

  constructor(
    cron: string,
    timeZone: string,
    private readonly inUtc: Cron,
  ) {
    super(cron, { ...RULES, timezone: timeZone });
    // Swedish dates are written as in ISO 8601.
    this.clock = new Intl.DateTimeFormat('sv', {
      timeZone,
      dateStyle: 'short',
      timeStyle: 'medium',
    });
  }

  override nextRun(from?: Parameters<Cron['nextRun']>[0]): Date | null {
    const next = super.nextRun(from);
    if (!next || !(from instanceof Date)) return next;
    const wanted = this.inUtc.nextRun(this.shownAt(from.getTime())) ?? next;
    if (this.shownAt(next.getTime()) <= wanted) return next;

    let [before, reached] = [from.getTime(), next.getTime()];
    while (reached - before > 1) {
      const middle = Math.floor((before + reached) / 2);
      if (this.shownAt(middle) < wanted) before = middle;
      else reached = middle;
    }
    // If the clocks do show that time, it is the second time that they do, which has no run.
    return this.shownAt(reached) > wanted ? new Date(reached) : next;
  }

  /** What the zone's clocks show at a moment, as a time in UTC. */
  private shownAt(moment: number): Date {
    return new Date(`${this.clock.format(moment).replace(' ', 'T')}Z`);
  }
}
