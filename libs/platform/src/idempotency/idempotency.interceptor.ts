import type { IncomingHttpHeaders } from 'node:http';
import {
  type CallHandler,
  type ExecutionContext,
  Injectable,
  type NestInterceptor,
} from '@nestjs/common';
import type { Response } from 'express';
import { from, lastValueFrom, type Observable } from 'rxjs';
import { IDEMPOTENCY_KEY, isIdempotent } from '../app/idempotency-key.js';
import { Authenticator } from '../auth/authenticator.js';
import { ServiceDataSource } from '../database/database.js';
import { type Attempt, Attempts } from './attempts.js';
import { headersOf, identify } from './identify.js';
import { keepResult, replayResult } from './mutation-answers.js';
import { mutationOf } from './mutation.js';
import { keepResponse, replayResponse } from './route-answers.js';
import { Classes } from './snapshot.js';

/**
 * The outermost interceptor. So a repeat has passed every guard, and the answer that is kept has
 * been through every serializer, with nothing in it that one of them hides.
 */
@Injectable()
export class IdempotencyInterceptor implements NestInterceptor {
  private classes: Classes | undefined;

  constructor(
    private readonly attempts: Attempts,
    private readonly authenticator: Authenticator,
    private readonly dataSource: ServiceDataSource,
  ) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const headers = isIdempotent(context.getHandler()) ? headersOf(context) : {};
    if (headers[IDEMPOTENCY_KEY] === undefined) return next.handle();
    return from(this.once(context, headers, () => lastValueFrom<unknown>(next.handle())));
  }

  private async once(
    context: ExecutionContext,
    headers: IncomingHttpHeaders,
    handle: () => Promise<unknown>,
  ): Promise<unknown> {
    const turn = await this.attempts.begin(await identify(context, headers, this.authenticator));
    if (context.getType() === 'http') {
      return route(context.switchToHttp().getResponse<Response>(), turn, handle);
    }
    const { info } = mutationOf(context);
    this.classes ??= new Classes(this.dataSource);
    if (typeof turn === 'string') return replayResult(turn, info, this.classes);
    return keepResult(() => turn.run(handle), turn, info, this.classes);
  }
}

async function route(
  response: Response,
  turn: Attempt | string,
  handle: () => Promise<unknown>,
): Promise<unknown> {
  if (typeof turn === 'string') {
    replayResponse(response, turn);
    // Nest would send any result as a second answer.
    return new Promise(() => undefined);
  }
  const settled = keepResponse(response, turn);
  try {
    const result = await turn.run(handle);
    settled(false);
    return result;
  } catch (error) {
    settled(true);
    throw error;
  }
}
