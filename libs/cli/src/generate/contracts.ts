import { CommandError } from '../workspace/command-error.js';
import { CONTRACTS_INDEX, readContracts } from '../workspace/contracts.js';
import type { Changes } from './changes.js';
import { topicNames } from './names.js';
import { addExport, reexports } from './source-edits.js';

const LIBRARY_TOPIC = 'job-origins';

/** Exports a new topic from its file, unless its name or constant is taken. */
export async function exportContract(changes: Changes, topic: string): Promise<void> {
  if (topic === LIBRARY_TOPIC) {
    throw new CommandError(`"${topic}" is reserved: the library spreads jobs with that topic.`);
  }
  const { file, constant } = topicNames(topic);
  const contracts = await readContracts();
  // Kafka refuses two names that differ only in "." and "_".
  const alike = (name: string): string => name.replaceAll('.', '_');
  const same = contracts.find((it) => alike(it.name) === alike(topic));
  if (same) {
    throw new CommandError(`The topic "${same.name}" exists already, as ${same.constant}.`);
  }
  const taken = [
    ...contracts.map((it) => it.constant),
    ...reexports(changes, CONTRACTS_INDEX).keys(),
  ];
  const clash = taken.find((name) => name === constant || name === `${constant}Message`);
  if (clash) {
    throw new CommandError(
      `The topic "${topic}" needs the name ${clash}, which ${CONTRACTS_INDEX} exports already.`,
    );
  }
  addExport(changes, CONTRACTS_INDEX, [constant, `type ${constant}Message`], `./${file}.js`);
}
