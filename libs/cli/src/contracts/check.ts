import { CommandError } from '../workspace/command-error.js';
import { readCatalog } from './catalog.js';
import { findChanges } from './changes.js';
import { Revision } from './revision.js';

const ACCEPTED = 'Breaks-Contract';

/** `waybill contracts check`: compares the files as they are now with those at `ref`. */
export async function checkContracts(ref: string): Promise<void> {
  const revision = await Revision.find(ref);
  const reading = [revision.readCatalog(), readCatalog()] as const;
  // Each removes its own temporary files, so neither is left behind by the other's failure.
  await Promise.allSettled(reading);
  const [before, after] = await Promise.all(reading);
  if (!before) return console.log(`There was no workspace here at ${ref}, so nothing can break.`);

  const accepted = acceptedNames(await revision.laterMessages());
  const broken: string[] = [];
  for (const { name, text, breaking } of findChanges(before, after)) {
    if (!breaking) console.log(`Take care. ${text}`);
    else if (accepted.includes(name)) console.log(`Accepted by a commit. ${text}`);
    else broken.push(`- ${text}`);
  }
  if (broken.length > 0) {
    throw new CommandError(
      [
        `These changes since ${ref} are incompatible:`,
        ...broken,
        '"Change a contract" in docs/messaging.md has a safe way for each. If one is meant, put ' +
          `the line "${ACCEPTED}: <the topic or job>" in a commit's message.`,
      ].join('\n'),
    );
  }
  const topics = new Set(before.topics.map(({ name }) => name)).size;
  console.log(`Compatible with ${ref}. Topics checked: ${topics}. Jobs: ${before.jobs.length}.`);
}

function acceptedNames(messages: string): string[] {
  const lines = messages.matchAll(new RegExp(`^[ \\t]*${ACCEPTED}:(.*)$`, 'gim'));
  return [...lines].flatMap(([, names = '']) => names.match(/[\w.-]+/g) ?? []);
}
