import { pipeline } from 'node:stream/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Response } from 'express';
import { Instances, type ServiceRequest } from '../services/instances.js';
import { ServiceError } from '../services/service-error.js';

/** For what may outlast SERVICE_TIMEOUT and must not be sent twice: a large replay, a reconsume. */
@Injectable()
export class LongRequests implements OnModuleDestroy {
  private readonly running = new Set<AbortController>();

  constructor(private readonly instances: Instances) {}

  /** Streams an instance's answer to the caller. When either side leaves, the other learns of it. */
  async pipe(
    service: string,
    { body, ...request }: Omit<ServiceRequest, 'repeatable'>,
    response: Response,
  ): Promise<void> {
    const gone = new AbortController();
    this.running.add(gone);
    response.once('close', () => {
      this.running.delete(gone);
      if (!response.writableFinished) gone.abort();
    });
    const answer = await this.instances
      .exchange(service, {
        ...request,
        repeatable: false,
        signal: gone.signal,
        write: (outgoing) => outgoing.end(body),
        read: (begun) => begun,
      })
      .catch((error: unknown) => {
        throw gone.signal.aborted ? new ServiceError(service, 'unavailable', true) : error;
      });
    response.status(answer.statusCode as number).type(answer.headers['content-type'] ?? 'json');
    // A broken stream closes the caller's connection, which is all that can still be said.
    await pipeline(answer, response).catch(() => undefined);
  }

  /** Before the HTTP server closes, since that waits for its requests. */
  onModuleDestroy(): void {
    for (const request of this.running) request.abort();
  }
}
