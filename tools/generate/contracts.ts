import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Topic } from '@app/platform/topic';
import { CommandError } from '../workspace/command-error.js';
import type { Changes } from './changes.js';
import { constantName } from './names.js';
import { addExport, reexports } from './source-edits.js';

export const CONTRACTS = 'libs/contracts/src';
export const CONTRACTS_INDEX = `${CONTRACTS}/index.ts`;

const LIBRARY_TOPIC = 'job-origins';

export interface Contract {
  topic: string;
  /** The name that it is exported by. */
  constant: string;
}

export async function readContracts(): Promise<Contract[]> {
  const url = pathToFileURL(resolve(CONTRACTS_INDEX)).href;
  const exported = (await import(url)) as Record<string, Partial<Topic> | undefined>;
  return Object.entries(exported).flatMap(([constant, value]) =>
    value?.codec && value.name ? { topic: value.name, constant } : [],
  );
}

/** Exports a new topic from `<file>.ts`, unless its name or its constant is taken. */
export async function exportContract(
  changes: Changes,
  topic: string,
  file: string,
): Promise<Contract> {
  if (topic === LIBRARY_TOPIC) {
    throw new CommandError(`"${topic}" is reserved: the library spreads jobs with that topic.`);
  }
  const constant = constantName(file);
  const contracts = await readContracts();
  // Kafka refuses two names that differ only in "." and "_".
  const alike = (name: string): string => name.replaceAll('.', '_');
  const same = contracts.find((it) => alike(it.topic) === alike(topic));
  if (same) {
    throw new CommandError(`The topic "${same.topic}" exists already, as ${same.constant}.`);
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
  return { topic, constant };
}
