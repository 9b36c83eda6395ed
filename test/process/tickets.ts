// Two processes and a plain handler, which between them use every kind of step.
import { defineJob, JobContext, PermanentError } from '@app/platform/jobs';
import { OnMessage, Outbox } from '@app/platform/kafka';
import { defineProcess, On, OnLate, OnStart, OnTimer, StartOn, Step } from '@app/platform/process';
import { ServiceModule } from '@app/platform/service';
import { defineTopic } from '@app/platform/topic';
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { z } from 'zod';

const Note = z.object({ id: z.string().optional(), text: z.string() });
type Note = z.infer<typeof Note>;

// No message has its process's id for a key.
const topic = (name: string) => defineTopic(name, { schema: Note, key: () => 'key' });
export const [Opened, Notes, Shared, Echoes] = ['opened', 'notes', 'shared', 'echoes'].map(topic);
export const Close = defineJob('close', { schema: Note, group: (note) => note.id });

export const Ticket = defineProcess('ticket', {
  state: z.object({ notes: z.array(z.string()) }),
  formerStates: [z.object({ note: z.string() }).transform(({ note }) => ({ notes: [note] }))],
  timers: { remind: z.object({ times: z.number() }) },
  waitForStart: '10m',
  keepFor: '1d',
});
export const Audit = defineProcess('audit', {
  state: z.array(z.string()),
  policy: { commit: 'shared' },
});

export const failing = new Set<string>();
/** Each is called once, by a step that starts an audit in a commit that another has written in. */
export const asGuest: ((id: string) => Promise<unknown>)[] = [];
export const plain: string[] = [];

@Controller()
export class TicketSteps {
  constructor(private readonly outbox: Outbox) {}

  @StartOn(Ticket, Opened, (note) => note.id)
  async open(@Payload() note: Note, @Ctx() step: Step<typeof Ticket>) {
    if (note.text !== 'no state') step.state = { notes: [] };
    await this.note(note, step);
  }

  @OnStart(Ticket)
  started(@Ctx() step: Step<typeof Ticket>) {
    step.state.notes.push('started');
  }

  @On(Ticket, Notes, (note) => note.id)
  async note(@Payload() { text }: Note, @Ctx() step: Step<typeof Ticket>) {
    step.state.notes.push(text);
    if (text === 'remind') step.schedule('remind', { times: 2 }, { delay: '1h' });
    if (text === 'quiet') step.cancel('remind');
    await this.outbox.publish(step.tx, Echoes, { id: step.id, text });
    if (failing.has(text)) throw new PermanentError(`No ${text}`);
  }

  @On(Ticket, Shared, (note) => note.id)
  shared(@Payload() note: Note, @Ctx() step: Step<typeof Ticket>) {
    return this.note(note, step);
  }

  @OnTimer(Ticket, 'remind')
  remind(@Payload() { times }: { times: number }, @Ctx() step: Step<typeof Ticket>) {
    step.state.notes.push(`reminder ${times}`);
    if (times > 1) step.schedule('remind', { times: times - 1 }, { delay: '1h' });
  }

  @On(Ticket, Close, (close) => close.id)
  close(@Ctx() step: Step<typeof Ticket>): void {
    step.complete();
  }

  @OnLate(Ticket, Notes, (note) => note.id)
  late(@Payload() { text }: Note, @Ctx() step: Step<typeof Ticket>) {
    step.state.notes.push(`late ${text}`);
  }

  @StartOn(Audit, Shared, (note) => note.id)
  async first(@Payload() { text }: Note, @Ctx() step: Step<typeof Audit>) {
    const [{ written }] = await step.tx.query('SELECT pg_current_xact_id_if_assigned() AS written');
    if (written) await asGuest.pop()?.(step.id);
    step.state = [text];
  }

  @On(Audit, Shared, (note) => note.id)
  further(@Payload() { text }: Note, @Ctx() step: Step<typeof Audit>) {
    step.state.push(text);
  }

  @OnMessage(Shared)
  async plain(@Payload() { text }: Note, @Ctx() job: JobContext) {
    plain.push(text);
    if (text === 'in a transaction') await job.transaction('REPEATABLE READ', async () => {});
  }
}

export function moduleOf(controller) {
  @Module({
    imports: [ServiceModule.forRoot({ name: 'tickets', publishes: [Echoes] })],
    controllers: [controller],
  })
  class AppModule {}
  return AppModule;
}
