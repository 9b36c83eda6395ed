import { defineJob, OnJob, PermanentError, RetryLater } from '@app/platform/jobs';
import { OnMessage } from '@app/platform/kafka';
import { defineProcess, OnStart, OnTimer, StartOn, Step } from '@app/platform/process';
import { ServiceModule } from '@app/platform/service';
import { createTestApp } from '@app/platform/testing';
import { defineTopic } from '@app/platform/topic';
import { Controller, Module } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import { z } from 'zod';

/** What the handlers below do, for a test to change and to read. */
export const world = {
  broken: true,
  maxWeight: 10,
  handled: [] as unknown[],
  latestWaitsFor: undefined as unknown,
};

const schema = z.object({ group: z.string(), n: z.number(), error: z.string().optional() });

export const Work = defineJob('work', {
  schema,
  group: (job) => job.group,
  policy: { attempts: 2, backoff: { initial: '1h', max: '1h' } },
});

export const Latest = defineJob('latest', {
  schema: z.object({ n: z.number(), group: z.string().optional() }),
  group: ({ group = 'one' }) => group,
  policy: { keep: 'latest' },
});

export const Loan = defineProcess('loan', {
  state: z.object({ book: z.string() }),
  timers: { remind: z.object({}) },
});

export const Parcels = defineTopic('parcels', {
  schema: z.object({ weight: z.number().refine((it) => it <= world.maxWeight, 'too heavy') }),
  key: () => 'parcel',
});

export const Holds = defineTopic('holds', {
  schema: z.object({ id: z.string() }),
  key: (it) => it.id,
});
const Hold = defineProcess('hold', { state: z.object({}) });

@Controller()
export class WorkHandler {
  @OnJob(Work)
  async work(@Payload() { group, n, error }: z.output<typeof schema>) {
    if (error && world.broken) {
      throw error.startsWith('flaky') ? new Error(error) : new PermanentError(error);
    }
    world.handled.push(`${group}${n}`);
  }

  @OnJob(Latest)
  async latest() {
    await world.latestWaitsFor;
    throw new RetryLater('1h', 'stale');
  }
}

@Controller()
export class LoanSteps {
  @OnStart(Loan)
  lent(@Ctx() step: Step<typeof Loan>) {
    step.schedule('remind', {}, { delay: '3d' });
  }

  @OnTimer(Loan, 'remind')
  remind(@Ctx() step: Step<typeof Loan>) {
    if (world.broken) throw new PermanentError('no address');
    step.complete();
  }
}

@Controller()
class MessageHandlers {
  @OnMessage(Parcels, { policy: { whenInvalid: 'skip' } })
  async parcel(@Payload() parcel: { weight: number }) {
    world.handled.push(parcel);
  }

  @StartOn(Hold, Holds, (hold) => hold.id)
  hold(@Ctx() step: Step<typeof Hold>) {
    step.state = {};
    world.handled.push('hold');
  }

  @EventPattern('notes')
  async note(@Payload() note: unknown) {
    if (world.broken) throw new RetryLater('1h', 'not now');
    world.handled.push(note);
  }
}

@Module({
  imports: [ServiceModule.forRoot({ name: 'desk' })],
  controllers: [WorkHandler, MessageHandlers],
})
class DeskModule {}

export const createDesk = (env = {}) => createTestApp(DeskModule, { env });
