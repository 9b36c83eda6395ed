import { BadRequestException } from '@nestjs/common';
import { z } from 'zod';
import { describeIssues } from '../../util/issues.js';

const MAX_JOBS_LISTED = 10_001;
const MAX_IDS_LISTED = 50_000;
const MAX_PROFILE_SECONDS = 120;

// Postgres would fail on NUL, and no stored type or error has one. A group may: it is hashed.
const text = z.string().refine((it) => !it.includes('\0'), 'expected text without NUL');
const group = z.string().min(1);
const time = z.int().nonnegative();
const moment = z.iso.datetime({ offset: true });
const offset = z.int().nonnegative();
const failedState = z.enum(['retrying', 'blocked', 'dead']);
const set = z.strictObject({ state: failedState, type: text, like: text, filter: text.optional() });

export const Requests = {
  action: z.enum(['retry', 'skip', 'replay', 'discard']),
  actionOptions: z.object({ deadline: z.coerce.number().int().positive().optional() }),
  job: z.object({ id: z.guid(), group: group.optional() }),
  group: z.object({ key: group }),
  groupJobs: z.union([
    z.strictObject({ key: group, offset, queue: text }),
    z.strictObject({ key: group, offset, state: z.enum(['delayed', 'dead']) }),
  ]),
  pause: z.strictObject({ type: text }),
  process: z.object({ id: z.string().min(1) }),
  // Strict, because a misspelt `dryRun` that is dropped would delete.
  erase: z.strictObject({
    group,
    also: z.array(z.guid()).max(1000).optional(),
    dryRun: z.boolean().optional(),
  }),
  filter: z.strictObject({
    state: z.enum(['waiting', 'delayed', 'retrying', 'blocked', 'dead']).optional(),
    type: text.optional(),
    group: group.optional(),
    limit: z.int().min(1).max(MAX_JOBS_LISTED),
  }),
  failurePage: z.strictObject({
    filter: text.optional(),
    before: z.partialRecord(failedState, text).optional(),
  }),
  setJobs: set.extend({ limit: z.int().min(1).max(MAX_JOBS_LISTED), offset: offset.optional() }),
  listing: set.extend({ limit: z.int().min(1).max(MAX_IDS_LISTED) }),
  // Strict, because a misspelt field that is dropped would select more jobs than was meant.
  selection: z.union(
    [
      z.strictObject({ id: z.guid() }),
      z.strictObject({
        ids: z.array(z.guid()),
        errors: z.array(text).optional(),
        like: text.optional(),
        successors: z.strictObject({ type: text, groups: z.array(text) }).optional(),
      }),
      z.strictObject({ error: text, type: text.optional(), state: failedState.optional() }),
    ],
    'expected JSON with a job\'s "id", with "ids", or with an "error" and optionally a "type" and a "state"',
  ),
  // Strict, because a filter that is dropped would take every message.
  reconsume: z
    .strictObject({
      topic: text,
      from: time,
      to: time.optional(),
      keys: z.array(z.string().min(1)).min(1).optional(),
      headers: z
        .array(z.strictObject({ name: z.string().min(1), value: z.string() }))
        .min(1)
        .optional(),
      dryRun: z.boolean().optional(),
      missingOnly: z.boolean().optional(),
    })
    .refine(({ from, to = Infinity }) => from < to, '"from" must be before "to"'),
  topic: z.strictObject({ topic: text }),
  backfill: z.strictObject({
    topic: text,
    rate: z.number().optional(),
    restart: z.boolean().optional(),
  }),
  catchUp: z.strictObject({
    topic: text,
    since: moment,
    mark: z
      .strictObject({
        ends: z.array(offset).optional(),
        storedBy: moment.optional(),
        isLast: z.boolean().optional(),
      })
      .optional(),
  }),
  profile: z.strictObject({ seconds: z.number().positive().max(MAX_PROFILE_SECONDS) }),
};

export function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new BadRequestException(describeIssues(result.error));
}
