import { Body, HttpCode, Post } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.js';
import { CurrentCaller } from '../../auth/scopes.js';
import type { Erasure } from '../api/erasure.js';
import { Eraser } from '../eraser.js';
import { OpsRoutes } from './ops-routes.js';
import { parse } from './requests.js';

// Strict, because a misspelt `dryRun` that is dropped would delete.
const Request = z.strictObject({
  group: z.string().min(1),
  also: z.array(z.guid()).max(1000).optional(),
  dryRun: z.boolean().optional(),
});

/** The key is in the body, which keeps it out of the logs of proxies. */
@OpsRoutes()
export class EraseController {
  constructor(private readonly eraser: Eraser) {}

  @Post('erase')
  @HttpCode(200)
  erase(@Body() body: unknown, @CurrentCaller() { subject }: Caller): Promise<Erasure> {
    return this.eraser.erase(parse(Request, body), subject);
  }
}
