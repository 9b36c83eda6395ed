import { CommandError } from '../workspace/command-error.js';
import { checkId } from '../workspace/service-ids.js';
import { acceptedNames, acceptingLine } from './accepted.js';
import { readCatalog } from './catalog.js';
import { findChanges, type Change } from './changes.js';
import { Revision } from './revision.js';

/** `waybill contracts check`: compares the files as they are now with those at `ref`. */
export async function checkContracts(ref: string): Promise<void> {
  const revision = await Revision.find(ref);
  const reading = [revision.readCatalog(), readCatalog()] as const;
  // Each removes its own temporary files, so neither is left behind by the other's failure.
  await Promise.allSettled(reading);
  const [before, after] = await Promise.all(reading);
  if (!before) return console.log(`There was no workspace here at ${ref}, so nothing can break.`);

  for (const service of after.services) checkId(service, service.declared);
  const accepted = acceptedNames(await revision.laterMessages());
  const broken: Change[] = [];
  for (const change of findChanges(before, after)) {
    const { name, text, breaking } = change;
    if (!breaking) console.log(`Take care. ${text}`);
    else if (accepted.includes(name)) console.log(`Accepted by a commit. ${text}`);
    else broken.push(change);
  }
  if (broken.length > 0) {
    throw new CommandError(
      [
        `These changes since ${ref} are incompatible:`,
        ...broken.map(({ text }) => `- ${text}`),
        '"Change a contract" in docs/messaging.md has a safe way for each. If one is meant, as ' +
          "when what is gone has been drained, name it in a line of a commit's message:",
        `  ${acceptingLine(broken.map(({ name }) => name))}`,
      ].join('\n'),
    );
  }
  const topics = new Set(before.topics.map(({ name }) => name)).size;
  const { jobs, processes } = before;
  const more = processes.length > 0 ? ` Processes: ${processes.length}.` : '';
  console.log(`Compatible with ${ref}. Topics checked: ${topics}. Jobs: ${jobs.length}.${more}`);
}
