// Guards, pipes and interceptors apply to handlers. A filter sees a failure, and cannot undo it.
import {
  Catch,
  Controller,
  Inject,
  Scope,
  Injectable,
  UseFilters,
  UseGuards,
  UseInterceptors,
} from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { Ctx, Payload } from '@nestjs/microservices';
import { OnJob } from '@app/platform/jobs';
import { of, tap } from 'rxjs';
import { expect, test } from 'vitest';
import { LONG_WAIT, record, startService, stepJob } from './support.js';

const Step = stepJob(LONG_WAIT);

const guard = { canActivate: (context) => context.getArgByIndex(0).key !== 'barred' };
const doubling = { transform: (step) => ({ ...step, n: 2 * step.n }) };

test.for([
  ['alone', false],
  ['behind an interceptor', true],
])('a filter that answers with a reply still leaves the job failed, %s', async ([, intercepts]) => {
  const [caught, intercepted] = [[], []];
  const interceptor = {
    intercept: (context, next) =>
      next.handle().pipe(tap(() => intercepted.push(context.getArgByIndex(0).key))),
  };

  @Catch()
  class Forgiving {
    catch(error) {
      caught.push(error.message);
      return of('fine');
    }
  }

  @Controller()
  @UseFilters(Forgiving)
  @UseGuards(guard)
  @UseInterceptors(...(intercepts ? [interceptor] : []))
  class Steps {
    @OnJob(Step)
    async handle(@Payload(doubling) step, @Ctx() job) {
      if (step.key === 'broken') throw new Error('the real cause');
      await record(step, job);
    }
  }
  const { db, enqueue } = await startService([Steps]);

  await enqueue(
    Step,
    ['barred', 'broken', 'sound'].map((key) => ({ key, n: 2 })),
  );

  await expect.poll(db.failing).toMatchObject([
    { key: 'barred', error: 'Forbidden resource' },
    { key: 'broken', error: 'the real cause' },
  ]);
  await expect.poll(() => db.applied('sound')).toEqual([4]);
  await expect.poll(() => intercepted).toEqual(intercepts ? ['sound'] : []);
  expect(new Set(caught)).toEqual(new Set(['Forbidden resource', 'the real cause']));
});

test("a handler's filter is chosen by the error's class, and may be request-scoped", async () => {
  const caught = [];

  @Catch(RangeError)
  @Injectable({ scope: Scope.REQUEST })
  class OfRanges {
    constructor(@Inject(REQUEST) private readonly request) {}

    catch(error) {
      caught.push(`${this.request.data.key}: ${error.message}`);
      throw new Error("the filter's own");
    }
  }

  @Controller()
  class Steps {
    @UseFilters(OfRanges)
    @OnJob(Step)
    handle(@Payload() step) {
      throw step.key === 'range' ? new RangeError('too far') : new Error('something else');
    }
  }
  const { db, enqueue } = await startService([Steps]);

  await enqueue(
    Step,
    ['other', 'range'].map((key) => ({ key, n: 1 })),
  );

  await expect.poll(db.failing).toMatchObject([
    { key: 'other', error: 'something else' },
    { key: 'range', error: expect.stringContaining('too far') },
  ]);
  expect(new Set(caught)).toEqual(new Set(['range: too far']));
});
