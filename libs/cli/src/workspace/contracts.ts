import type { Topic } from '@app/platform/topic';
import { importFile } from './files.js';

export const CONTRACTS = 'libs/contracts/src';
export const CONTRACTS_INDEX = `${CONTRACTS}/index.ts`;

export interface Contract extends Topic {
  /** The name that it is exported by. */
  constant: string;
}

export async function readContracts(): Promise<Contract[]> {
  // Every contract imports this, which loads faster before the TypeScript loader has started.
  await import('@app/platform/topic');
  return Object.entries(await importFile(CONTRACTS_INDEX)).flatMap(([constant, value]) =>
    isTopic(value) ? { ...value, constant } : [],
  );
}

export function isTopic(value: unknown): value is Topic {
  return typeof value === 'object' && value !== null && 'partitions' in value && 'codec' in value;
}
