import {
  ConflictException,
  Injectable,
  Logger,
  NotFoundException,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { countOffsets } from '../../kafka/admin/offsets.js';
import { Reconsumer, type Reconsumed } from '../../kafka/admin/reconsumer.js';
import { Inbox } from '../../kafka/inbox/inbox.js';
import type { Subscription } from '../../kafka/inbox/subscription.js';
import { KafkaSettings } from '../../kafka/kafka-settings.js';
import { kafkaNameOf } from '../../kafka/names.js';
import { describeError } from '../../util/errors.js';
import type { ReconsumeProgress, ReconsumeRequest } from '../api/index.js';
import { type OpsCall, OpsRouter, whileConnected } from './ops-router.js';
import { parse, Requests } from './requests.js';

const PROGRESS_MS = 1000;

type Times = Pick<ReconsumeRequest, 'from' | 'to'>;

/** Answers with a line of JSON each second. The reconsume stops when the caller goes away. */
@Injectable()
export class ReconsumeRoutes implements OnModuleInit, OnModuleDestroy {
  private readonly logger = new Logger('Operator');
  private readonly running = new Set<AbortController>();

  constructor(
    private readonly router: OpsRouter,
    private readonly settings: KafkaSettings,
    private readonly inbox: Inbox,
    private readonly reconsumer: Reconsumer,
  ) {}

  onModuleInit(): void {
    this.router.post('reconsume', (call) => this.reconsume(call));
  }

  private async reconsume({ body, caller, response }: OpsCall): Promise<void> {
    const { topic, dryRun, missingOnly, keys, headers, ...times } = parse(Requests.reconsume, body);
    const selection = (keys ?? headers) && { keys, headers };
    const subscription = this.subscriptionTo(topic);
    const ranges = await this.reconsumer.plan(subscription, times, { missingOnly });
    if (missingOnly) await this.refuseForgotten(subscription, times);
    const progress: ReconsumeProgress = { total: countOffsets(ranges), read: 0, jobs: 0 };
    if (selection) progress.matched = 0;
    const line = (end?: object): string => `${JSON.stringify({ ...progress, ...end })}\n`;
    response.status(200).type('application/x-ndjson');
    if (dryRun && !selection) return void response.end(line({ done: true }));

    const shutdown = new AbortController();
    const signal = AbortSignal.any([whileConnected(response), shutdown.signal]);
    const ticker = setInterval(() => response.write(line()), PROGRESS_MS);
    this.running.add(shutdown);
    const log = (message: string, more?: object): void => {
      if (!dryRun) this.logger.warn(message, { caller, topic, ...more, ...progress });
    };
    log('Operator action: reconsume', { missingOnly, ...times, ...selection });
    const onProgress = ({ read, matched, jobs, unreadable }: Reconsumed): void => {
      progress.read += read;
      progress.jobs += jobs;
      if (progress.matched !== undefined) progress.matched += matched;
      if (unreadable > 0) progress.unreadable = (progress.unreadable ?? 0) + unreadable;
    };
    try {
      const options = { missingOnly, selection, dryRun };
      await this.reconsumer.run(subscription, ranges, signal, onProgress, options);
      progress.done = true;
    } catch (error) {
      progress.error = describeError(error);
    }
    clearInterval(ticker);
    this.running.delete(shutdown);
    log('The reconsume has ended');
    response.end(line());
  }

  onModuleDestroy(): void {
    for (const shutdown of this.running) shutdown.abort(new Error('The instance is shutting down'));
  }

  /** A message whose id the inbox has forgotten would pass for missing, and be applied twice. */
  private async refuseForgotten(
    subscription: Subscription,
    { from, to = Infinity }: Times,
  ): Promise<void> {
    const remembered = Math.round(Date.now() - this.settings.INBOX_RETENTION);
    if (from >= remembered) return;
    const times = { from, to: Math.min(to, remembered) };
    const older = countOffsets(
      await this.reconsumer.plan(subscription, times, { missingOnly: true }),
    );
    if (older === 0) return;
    throw new ConflictException(
      'The range has messages older than INBOX_RETENTION, so the service cannot tell whether ' +
        `they are missing. Start after ${new Date(remembered).toISOString()}.`,
    );
  }

  /** By the contract's name, or else by the one that Kafka and the console show. */
  private subscriptionTo(topic: string): Subscription {
    const { subscriptions } = this.inbox;
    const subscription =
      subscriptions.get(topic) ??
      [...subscriptions.values()].find((it) => kafkaNameOf(this.settings, it) === topic);
    if (subscription) return subscription;
    const known = [...subscriptions.keys()].join(', ') || 'none';
    throw new NotFoundException(`This service does not consume "${topic}". Its topics: ${known}.`);
  }
}
