import { type ArgumentsHost, Catch, HttpException, Logger } from '@nestjs/common';
import { BaseExceptionFilter } from '@nestjs/core';

/** Nest takes every HttpException for an expected answer, and so logs none, not even a 500. */
@Catch(HttpException)
export class LogServerErrors extends BaseExceptionFilter<HttpException> {
  private readonly logger = new Logger('ExceptionsHandler');

  override catch(exception: HttpException, host: ArgumentsHost): void {
    // For a resolver or a handler, a filter that returns nothing leaves the error as it is.
    if (host.getType() !== 'http') return;
    if (exception.getStatus() === 500) this.logger.error(exception);
    super.catch(exception, host);
  }
}
