/** A list that leaves out one of the options does not compile. */
type Complete<Options, Name> = [Exclude<keyof Options, Name>] extends [never]
  ? unknown
  : { missing: Exclude<keyof Options, Name> };

/**
 * Refuses an option that is not among `names`. Neither a build nor a test checks types, so a
 * misspelt one would otherwise leave its default in force and say nothing.
 */
export function checkOptionNames<Options extends object, Name extends keyof Options & string>(
  subject: string,
  options: Options,
  names: readonly Name[] & Complete<Options, NoInfer<Name>>,
): void {
  const unknown = Object.keys(options).find((name) => !names.includes(name as Name));
  if (unknown === undefined) return;
  throw new TypeError(`${subject} has no option "${unknown}". It takes ${names.join(', ')}.`);
}
