import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runOnServices } from '../workspace/run-on-services.js';
import type { Declared } from '../workspace/service-ids.js';
import type { Service } from '../workspace/services.js';
import type { Schema } from './wire-schema.js';

export interface TopicContract {
  name: string;
  /** A service, or the library of contracts. Each can have a definition of its own. */
  usedBy: string;
  external?: boolean;
  /** Only if the contract states a count. */
  partitions?: number;
  format: string;
  /** What its keys are in Kafka, if the contract says. */
  keys?: string;
  /** The field that holds a record's name, and is not in Kafka. */
  recordField?: string;
  /** The fields that the key is made of, where that can be told. */
  keyFields?: string[];
  schema: Schema;
}

export interface JobContract {
  service: string;
  type: string;
  formerNames: readonly string[];
  recurring: boolean;
  schema: Schema;
  /** What a long job stores at each checkpoint. */
  cursor?: Schema;
}

export interface ProcessContract {
  service: string;
  name: string;
  state: Schema;
  /** All that it reads: its state, and its `formerStates`. */
  reads: Schema;
  timers: { name: string; type: string; schema: Schema }[];
  /** The topics and the job types that it has a step for. */
  sources: { name: string; formerNames: readonly string[] }[];
}

export interface ServiceContract extends Service {
  declared: Declared;
}

/** All that a workspace's code says of what it sends and stores, as plain data. */
export interface Catalog {
  services: ServiceContract[];
  topics: TopicContract[];
  jobs: JobContract[];
  processes: ProcessContract[];
  publishers: { service: string; topic: string }[];
  consumers: { service: string; topic: string; group: string }[];
}

/** Loads the code of the workspace at `root` in a process of its own. `label` names it in errors. */
export async function readCatalog(root = '.', label = 'the contracts'): Promise<Catalog> {
  const folder = await mkdtemp(join(tmpdir(), 'waybill-catalog-'));
  const output = join(folder, 'catalog.json');
  try {
    await runOnServices(['contracts/print-catalog', output], label, root);
    return JSON.parse(await readFile(output, 'utf8')) as Catalog;
  } finally {
    await rm(folder, { recursive: true });
  }
}
