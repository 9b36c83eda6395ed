import type { ProcessContract } from './catalog.js';
import { breaking, caution, type Finding } from './finding.js';
import { ABSENCE, findRefusals, type Refusal } from './refusals.js';
import { findRenames, type Rename } from './renames.js';
import type { Schema } from './wire-schema.js';

type States = Pick<ProcessContract, 'state' | 'reads'>;

/**
 * Stored values outlive a release, so the new schema must read all that the old one allowed. The
 * old schema runs beside the new one, so it must read what the new code cannot help writing.
 */
export function compareSchemas(before: Schema, after: Schema): Finding[] {
  const renames = findRenames(before, after);
  const refused = findRefusals(before, after);
  // The last step of a rename. Whether the values from before its first have gone cannot be told.
  const completes = ({ field, what }: Refusal): boolean =>
    what === ABSENCE && renames.some(({ to, isPrepared }) => to === field && isPrepared);
  const forward = besides(findRefusals(after, before), refused);
  return [
    ...say(
      refused.filter((it) => !completes(it)),
      refusedNow,
    ).map(breaking),
    ...say(
      forward.filter((it) => it.unavoidable),
      (what) =>
        `the old schema refuses ${what}, which the new code cannot avoid.` +
        (what === ABSENCE ? ' Make it optional in a release before this one.' : ''),
    ).map(breaking),
    ...say(
      refused.filter(completes),
      () => 'it is now required. Release this only once nothing that lacks it is stored or unread.',
    ).map(caution),
    ...say(
      forward.filter((it) => !it.unavoidable),
      (what) => `the old schema refuses ${what}. Release all readers before anything writes that.`,
    ).map(caution),
    ...silentLosses(renames, refused),
  ];
}

/**
 * A state may lie untouched for any time, so no step of a change can count on its being gone. A
 * state that the old release cannot read is no harm: its step is tried again on the new one.
 */
export function compareStates(before: States, after: States): Finding[] {
  const renames = findRenames(before.state, after.state);
  const refused = findRefusals(before.state, after.reads);
  const forward = findRefusals(after.state, before.reads);
  const formerly = (field: string): string => {
    const from = renames.find(({ to }) => to === field)?.from;
    return from === undefined ? '' : ` It seems to have been "${from}".`;
  };
  return [
    ...say(
      refused,
      (what, field) => `${refusedNow(what)}${formerly(field)} List the old shape in formerStates.`,
    ).map(breaking),
    ...(refused.length === 0 && findRefusals(before.reads, after.reads).length > 0
      ? [caution('a former state is read no more. Release this only once no process has it.')]
      : []),
    ...say(
      refused.length > 0 ? [] : forward,
      (what) => `the old schema refuses ${what}, so a step may have to wait for the deploy to end.`,
    ).map(caution),
    // `formerStates` are tried only on what today's schema refuses.
    ...silentLosses(renames, findRefusals(before.state, after.state)),
  ];
}

/** An optional field under a new name is refused by nothing, and its values are dropped. */
function silentLosses(renames: Rename[], refused: Refusal[]): Finding[] {
  return renames
    .filter(({ to, isPrepared }) => !isPrepared && !refused.some(({ field }) => field === to))
    .map(({ from, to }) =>
      caution(
        `field "${from}" is gone, and "${to}" is new. If that is a rename, what is stored or ` +
          'sent under the old name is not read. Keep both for a release.',
      ),
    );
}

function refusedNow(what: string): string {
  return `the new schema refuses ${what}, which the old one allows.`;
}

function besides(refusals: Refusal[], others: Refusal[]): Refusal[] {
  return refusals.filter(({ field }) => !others.some((it) => it.field === field));
}

/** One sentence for each field. */
function say(refusals: Refusal[], sentence: (what: string, field: string) => string): string[] {
  return [...new Set(refusals.map(({ field }) => field))].map((field) => {
    const what = new Set(refusals.filter((it) => it.field === field).map((it) => it.what));
    const subject = field ? `field "${field}"` : 'the value';
    return `${subject}: ${sentence([...what].join(', or '), field)}`;
  });
}
