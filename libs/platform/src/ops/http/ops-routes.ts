import {
  applyDecorators,
  Catch,
  Controller,
  HttpException,
  Logger,
  UseFilters,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import type { Response } from 'express';
import { Scopes } from '../../auth/scopes.js';
import { faultOf } from '../../database/faults.js';
import { describeError } from '../../util/errors.js';

/** An operator is better served by the cause than by "Internal server error". */
@Catch()
class TellTheCause implements ExceptionFilter {
  private readonly logger = new Logger('Ops');

  catch(error: unknown, host: ArgumentsHost): void {
    const statusCode = error instanceof HttpException ? error.getStatus() : 500;
    const blame = faultOf(error) === 'outage' ? 'Postgres: ' : '';
    const message = blame + describeError(error);
    if (statusCode === 500) this.logger.warn(message);
    host.switchToHttp().getResponse<Response>().status(statusCode).json({ statusCode, message });
  }
}

/** A controller under `/ops`, for callers with the `ops` scope. List it in `OpsModule`. */
export function OpsRoutes(): ClassDecorator {
  return applyDecorators(Controller('ops'), Scopes('ops'), UseFilters(new TellTheCause()));
}

/** Aborts when the caller goes away. */
export function whileConnected(response: Response): AbortSignal {
  const gone = new AbortController();
  if (response.destroyed) gone.abort();
  response.once('close', () => gone.abort(new Error('The caller went away')));
  return gone.signal;
}
