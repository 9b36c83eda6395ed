import { pipeline } from 'node:stream/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Response } from 'express';
import { Agent, request } from 'undici';
import {
  CONNECT_TIMEOUT_MS,
  mayHaveBeenSent,
  Replicas,
  type ServiceRequest,
} from '../services/replicas.js';
import { ServiceError } from '../services/service-error.js';

/** For what may outlast SERVICE_TIMEOUT and must not be sent twice: a large replay, a reconsume. */
@Injectable()
export class LongRequests implements OnModuleDestroy {
  private readonly agent = new Agent({ connect: { timeout: CONNECT_TIMEOUT_MS } });

  constructor(private readonly replicas: Replicas) {}

  /** Streams a replica's answer to the caller. When either side leaves, the other learns of it. */
  async pipe(
    service: string,
    { path, ...message }: Omit<ServiceRequest, 'repeatable'>,
    response: Response,
  ): Promise<void> {
    const gone = new AbortController();
    response.once('close', () => gone.abort());
    const options = { ...message, signal: gone.signal, dispatcher: this.agent };
    for (const url of this.replicas.candidates(service)) {
      const answer = await request(url + path, options).catch((error: NodeJS.ErrnoException) => {
        if (mayHaveBeenSent(error)) throw new ServiceError(service, 'unavailable', true);
      });
      if (!answer) continue;
      response.status(answer.statusCode).type(String(answer.headers['content-type'] ?? 'json'));
      // A broken stream closes the caller's connection, which is all that can still be said.
      return pipeline(answer.body, response).catch(() => undefined);
    }
    throw new ServiceError(service, 'unavailable');
  }

  /** Before the HTTP server closes, since that waits for its requests. */
  onModuleDestroy(): Promise<void> {
    return this.agent.destroy();
  }
}
