import { Injectable, type OnModuleInit } from '@nestjs/common';
import { BackfillReports } from '../backfill-reports.js';
import { Operator } from '../operator.js';
import { OpsRouter } from './ops-router.js';
import { parse, Requests } from './requests.js';

/** What `waybill backfill` asks of a topic's owner and of its consumers. */
@Injectable()
export class BackfillRoutes implements OnModuleInit {
  constructor(
    private readonly router: OpsRouter,
    private readonly reports: BackfillReports,
    private readonly operator: Operator,
  ) {}

  onModuleInit(): void {
    const { router, reports, operator } = this;
    router.post('backfill', ({ body }) => reports.ofOwner(parse(Requests.topic, body).topic));
    router.post('backfill/start', async ({ body, caller }) => {
      const { topic, ...options } = parse(Requests.backfill, body);
      await operator.backfill(topic, caller, options);
      return reports.ofOwner(topic);
    });
    router.post('backfill/stop', async ({ body, caller }) => {
      const { topic } = parse(Requests.topic, body);
      await operator.stopBackfill(topic, caller);
      return reports.ofOwner(topic);
    });
    router.post('catch-up', ({ body }) => reports.ofConsumer(parse(Requests.catchUp, body)));
  }
}
