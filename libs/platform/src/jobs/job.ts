import { hash } from 'node:crypto';
import { inspect } from 'node:util';
import type { WorkContext } from '../observability/context.js';
import { partitionOf } from '../util/partition.js';

export const ORIGINS = 100;
export const DEFAULT_QUEUE = 'default';
/** Jobs that have no tenant share the turn of this one. */
export const NO_TENANT = '';

const MAX_GROUP_BYTES = 200;

/** The line a job waits in, and the origin that decides which instance serves it. */
export interface GroupRef {
  origin: number;
  queue: string;
  group: string;
}

/** Says that a group may have work, probably of this type. It is safe to lose or to repeat. */
export interface Hint extends GroupRef {
  type: string;
  /** What the type's `fairBy` gave, as `tenantOf` stores it. */
  tenant?: string | null;
  /** For a type that gathers its groups: how far apart its reads may be, if that is over `gatherMs`. */
  patienceMs?: number;
}

/** Where a job comes from, as its entry in history will say. */
export interface Provenance {
  /** The id of the job that made it, or the `ce_id` of its message. */
  cause?: string | null;
  /** The size of the batch that made it, where `cause` is only one of that batch's jobs. */
  among?: number | null;
  correlation?: string | null;
  /** Its message's topic, partition, offset and timestamp, with spaces between them. */
  message?: string | null;
  /** It leaves no entry. */
  unrecorded?: true | null;
}

/** A job on its way into the table. `payload` and `meta` are JSON. */
export interface NewJob extends Hint, Provenance {
  id: string;
  payload: string;
  meta: string | null;
  /** A timer's key, as `storedKey` gives it. */
  timer?: string | null;
  /** Marks a process's message that waits for the start, or to catch up after it. */
  waited?: 'early' | 'kept' | null;
}

/** What was kept as it arrived, because the inbox could not admit it. */
export type Refusal = 'message' | 'batch';

/** A job as its owner has read it. */
export interface Job extends NewJob {
  seq: string;
  /** The lease under which it was read, and under which alone it can end. */
  epoch: string;
  attempts: number;
  starts: number;
  createdAt: number;
  bytes: number;
  /** False for a job that is large, a timer, has waited or has a cursor. The rest is read when it runs. */
  loaded: boolean;
  /** As JSON, what its last checkpoint stored. */
  cursor?: string | null;
  checkpoints?: number | null;
  /** An invalid message that holds its place. It has no payload until a release can read it. */
  refused: boolean;
}

/** Text where the bytes were UTF-8. */
export type StoredBytes = string | { base64: string };

/** The message that a job was made from. */
export interface MessageSource {
  topic: string;
  partition: number;
  offset: string;
  /** Milliseconds since 1970, as the broker recorded them. */
  timestamp: string;
  key: StoredBytes | null;
  /** The key as it was sent, where `key` was decoded from another format. */
  encodedKey?: StoredBytes;
  /** The full name of the value's record, where a registry's schema gave one as it arrived. */
  record?: string;
  headers: Record<string, StoredBytes | StoredBytes[] | null>;
}

/** What a job carries for its handler, its trace and the console. Nothing is scheduled by it. */
export interface JobMeta {
  traceparent?: string;
  tracestate?: string;
  context?: WorkContext;
  source?: MessageSource;
  /** What `publish` was given for an outgoing message. */
  headers?: Record<string, string>;
  /** The key of an outgoing message, where the group had to be shortened. */
  key?: string;
}

export function metaOf({ meta }: { meta: string | null }): JobMeta {
  return meta === null ? {} : (JSON.parse(meta) as JobMeta);
}

/** The `meta` to store. Most jobs have none. */
export function metaText(meta: JobMeta): string | null {
  return Object.values(meta).some(Boolean) ? JSON.stringify(meta) : null;
}

/** The values that the contexts of all these jobs share. */
export function contextOf(jobs: { meta: string | null }[]): WorkContext | undefined {
  let shared: WorkContext | undefined;
  for (const job of jobs) {
    // Looking is far cheaper than parsing, and this runs for every job.
    const own = job.meta?.includes('"context":') ? metaOf(job).context : undefined;
    if (!own) return undefined;
    const common = Object.entries(shared ?? own).filter(([name, value]) => own[name] === value);
    if (common.length === 0) return undefined;
    shared = Object.freeze(Object.fromEntries(common));
  }
  return shared;
}

/** Where the jobs for `key` wait. A key that the index cannot hold is stood in for by its hash. */
export function groupRef(queue: string, key: string | Buffer): GroupRef {
  const group = typeof key === 'string' && fitsIndex(key) ? key : hashed(key);
  return { origin: partitionOf(group, ORIGINS), queue, group };
}

/** Whose turn a job takes. Jobs with none share one turn. */
export type Tenant = string | number | bigint | null | undefined;

/** What to store for the answer of a `fairBy`. */
export function tenantOf(answer: Tenant): string | undefined {
  if (answer === undefined || answer === null || answer === NO_TENANT) return undefined;
  if (typeof answer === 'string') return fitsIndex(answer) ? answer : hashed(answer);
  if (typeof answer === 'number' || typeof answer === 'bigint') return tenantOf(String(answer));
  throw new TypeError(`A tenant must be text or a number, not ${inspect(answer, { depth: 0 })}`);
}

/** All under which a type's jobs may be stored, today's first. */
export function namesOf(it: {
  type: string;
  formerNames?: readonly string[];
}): [string, ...string[]] {
  return [it.type, ...(it.formerNames ?? [])];
}

/** Unique for each group, since no queue has a space in its name. */
export function groupId({ queue, group }: GroupRef): string {
  return `${queue} ${group}`;
}

function fitsIndex(key: string): boolean {
  const storable = key !== '' && key.isWellFormed() && !key.includes('\0');
  return storable && Buffer.byteLength(key) <= MAX_GROUP_BYTES;
}

function hashed(key: string | Buffer): string {
  return `sha256:${hash('sha256', key)}`;
}
