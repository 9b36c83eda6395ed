/** A figure is old after this long, even if nothing is known to be down. */
export const OLD_AFTER_MS = 15_000;

/** Something that was true at a time, by the browser's clock. */
export interface Fact<T> {
  value: T;
  at: number;
}

/** A fact as it stands now. Views get every figure in this form, and undefined for an unknown one. */
export interface Known<T> {
  value: T;
  ageMs: number;
  /** It must not be shown without its age. */
  old: boolean;
  /** A large backlog is counted from a sample. */
  estimated?: boolean;
}

/** One figure of several services together. */
export interface Total {
  /** Undefined if no service has told its part. */
  known: Known<number> | undefined;
  /** The services that have never told their part. */
  lacks: string[];
  /** The services whose part is old, where another's is current. */
  behind: string[];
}

/** `cutOff` says that its source is down, which makes a fact old at any age. */
export function judge<T>(
  fact: Fact<T> | undefined,
  now: number,
  cutOff: boolean,
): Known<T> | undefined {
  if (!fact) return undefined;
  const ageMs = Math.max(0, now - fact.at);
  return { value: fact.value, ageMs, old: cutOff || ageMs > OLD_AFTER_MS };
}

/** A figure that is worked out from another, and is as old. */
export function derive<T, U>(
  known: Known<T> | undefined,
  pick: (value: T) => U,
): Known<U> | undefined {
  return known && { ...known, value: pick(known.value) };
}

/** The oldest of those that are old. */
export function oldest<T>(figures: (Known<T> | undefined)[]): Known<T> | undefined {
  return figures.filter((it) => it?.old).toSorted((a, b) => (b?.ageMs ?? 0) - (a?.ageMs ?? 0))[0];
}

/** An old part stays in the total, which is then as old. A service may have several parts. */
export function total(
  parts: [service: string, Known<number> | undefined][],
  combine: (values: number[]) => number = add,
): Total {
  const present = parts.flatMap(([, known]) => known ?? []);
  const mixed = present.some(({ old }) => !old);
  const namesOf = (holds: (known: Known<number> | undefined) => boolean): string[] => [
    ...new Set(parts.filter(([, known]) => holds(known)).map(([service]) => service)),
  ];
  const { ageMs = 0, old = false } = oldest(present) ?? {};
  const estimated = present.some((it) => it.estimated);
  const value = combine(present.map((it) => it.value));
  return {
    known: present.length > 0 || parts.length === 0 ? { value, ageMs, old, estimated } : undefined,
    lacks: namesOf((known) => !known),
    behind: namesOf((known) => mixed && known?.old === true),
  };
}

export function add(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

export function greatest(values: number[]): number {
  return Math.max(0, ...values);
}
