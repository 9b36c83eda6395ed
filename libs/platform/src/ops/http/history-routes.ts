import { Injectable, type OnModuleInit } from '@nestjs/common';
import { z } from 'zod';
import type { EntryPage } from '../api/history.js';
import { HistoryReader } from '../history/history-reader.js';
import { Messages } from '../history/messages.js';
import { OpsRouter } from './ops-router.js';
import { parse } from './requests.js';

// A group as it is stored, and so as an entry gives it.
const group = z
  .string()
  .refine((it) => it !== '' && !it.includes('\0'), "expected an entry's group");
const time = z.iso.datetime().refine((it) => !it.startsWith('0000'), 'expected a year above 0');
const ids = z.array(z.guid()).max(1000).optional();

const Page = z.strictObject({
  text: z.string().min(1),
  by: z.array(z.enum(['group', 'correlation', 'id'])).max(3),
  before: time.optional(),
  failuresOnly: z.boolean().optional(),
  limit: z.int().min(1).max(5000),
});
const Links = z.strictObject({
  ids,
  causes: ids,
  except: group.optional(),
  near: group.optional(),
});
const Failures = z.strictObject({
  groups: z.array(group).max(50),
  span: z.tuple([time, time]).optional(),
});
const Value = z.strictObject({ id: z.guid() });

/** All are POSTs, which keeps a key out of the logs of proxies. */
@Injectable()
export class HistoryRoutes implements OnModuleInit {
  constructor(
    private readonly router: OpsRouter,
    private readonly reader: HistoryReader,
    private readonly messages: Messages,
  ) {}

  onModuleInit(): void {
    const { router, reader, messages } = this;
    router.post('history', async ({ body }): Promise<EntryPage> => {
      const page = await reader.page(parse(Page, body));
      return { ...page, reads: await messages.reads() };
    });
    router.post('history/links', ({ body }) => reader.links(parse(Links, body)));
    router.post('history/failures', ({ body }) => reader.failures(parse(Failures, body)));
    router.post('history/value', ({ body }) => messages.valueOf(parse(Value, body).id));
  }
}
