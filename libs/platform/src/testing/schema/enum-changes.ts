import type { Enum } from './catalog.js';
import { createEnum, literal, type Change } from './recorder.js';

/** Postgres can add a label to an enum. For any other change, its columns move to a new one. */
export function needsRebuilding({ labels }: Enum, wanted: string[]): boolean {
  const kept = wanted.filter((label) => labels.includes(label));
  return labels.some((label, index) => label !== kept[index]);
}

/** The name of an enum while its columns move to the one that takes its place. */
export function retired(name: string): string {
  return name.replace(/"$/, '_old"');
}

/** Leaves `name` with the wanted labels, and the enum that had the name under `retired(name)`. */
export function replaceEnum(name: string, labels: string[]): Change {
  const rename = (from: string, to: string): string =>
    `ALTER TYPE ${from} RENAME TO ${to.slice(to.indexOf('"."') + 2)}`;
  return [
    [rename(name, retired(name)), createEnum(name, labels)],
    [`DROP TYPE ${name}`, rename(retired(name), name)],
  ];
}

export function addLabels(name: string, { labels }: Enum, wanted: string[]): string[] {
  return wanted.flatMap((label, index) => {
    if (labels.includes(label)) return [];
    const next = wanted.slice(index).find((it) => labels.includes(it));
    const place = next === undefined ? '' : ` BEFORE ${literal(next)}`;
    return `ALTER TYPE ${name} ADD VALUE IF NOT EXISTS ${literal(label)}${place}`;
  });
}
