// A process whose state lists the steps that it has taken, in order.
import { defineProcess, On, OnLate, OnStart, OnTimer } from '@app/platform/process';
import { Processes, StartOn, type Step } from '@app/platform/process';
import { defineTopic } from '@app/platform/topic';
import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { failIfAsked, group, policy, schema, type Item } from './items.js';

/** Number 0 starts its errand. The texts `close` and `hurry` end it, and bring its deadline forward. */
const Notes = defineTopic('ledger-notes', { schema, key: group, partitions: 4 });

const Errand = defineProcess('errand', {
  state: z.object({ first: schema, steps: z.array(z.string()) }),
  timers: { nudge: z.object({}), expire: z.object({ reason: z.string() }) },
  policy,
  waitForStart: '1d',
});
type ErrandStep = Step<typeof Errand>;

const opening = (note: Item): string | undefined => (note.n === 0 ? note.key : undefined);
const further = (note: Item): string | undefined => (note.n > 0 ? note.key : undefined);

@Controller('errands')
export class Errands {
  constructor(
    private readonly dataSource: DataSource,
    private readonly processes: Processes,
  ) {}

  @Post()
  start(@Body() first: Item): Promise<boolean> {
    const state = { first, steps: [] };
    return this.dataSource.transaction((tx) => this.processes.start(tx, Errand, first.key, state));
  }

  @Get()
  async read(@Query('id') id: string): Promise<object> {
    return (await this.processes.read(Errand, id)) ?? {};
  }

  @StartOn(Errand, Notes, opening)
  opened(@Payload() first: Item, @Ctx() step: ErrandStep): void {
    step.state = { first, steps: ['opened'] };
    step.schedule('expire', { reason: 'in time' }, { delay: '10d' });
    if (first.text === 'nudge') step.schedule('nudge', {}, { delay: '30m' });
  }

  @OnStart(Errand)
  async started(@Ctx() step: ErrandStep): Promise<void> {
    await failIfAsked(step.state.first, step.signal);
    step.state.steps.push('started');
  }

  @On(Errand, Notes, further)
  async noted(@Payload() note: Item, @Ctx() step: ErrandStep): Promise<void> {
    await failIfAsked(note, step.signal);
    step.state.steps.push(`note ${note.n}`);
    if (note.text === 'close') step.complete();
    if (note.text === 'hurry') step.schedule('expire', { reason: 'hurried' }, { delay: 0 });
  }

  @OnLate(Errand, Notes, further)
  late(@Payload() note: Item, @Ctx() step: ErrandStep): void {
    step.state.steps.push(`late ${note.n}`);
  }

  @OnTimer(Errand, 'nudge')
  nudged(@Ctx() step: ErrandStep): void {
    step.state.steps.push('nudged');
  }

  @OnTimer(Errand, 'expire')
  expired(@Payload() { reason }: { reason: string }, @Ctx() step: ErrandStep): void {
    step.state.steps.push(`expired ${reason}`);
  }
}
