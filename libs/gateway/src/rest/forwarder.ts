import type { IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream/promises';
import {
  BadGatewayException,
  GatewayTimeoutException,
  Injectable,
  type OnModuleDestroy,
  RequestTimeoutException,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { Instances } from '../services/instances.js';
import { ServiceError } from '../services/service-error.js';
import { ServicesSettings } from '../services/services.settings.js';
import { endToEnd, headersFor } from './headers.js';

/**
 * Passes a request to a service and its answer back, as streams, and changes no byte. httpxy reads
 * the body before it has a connection, so it cannot go on to the next instance, and http-proxy-3
 * respells the path.
 */
@Injectable()
export class Forwarder implements OnModuleDestroy {
  private readonly eventStreams = new Set<Response>();

  constructor(
    private readonly instances: Instances,
    private readonly settings: ServicesSettings,
  ) {}

  async forward(service: string, request: Request, response: Response): Promise<void> {
    const gone = new AbortController();
    response.once('close', () => {
      this.eventStreams.delete(response);
      if (!response.writableFinished || !request.complete) gone.abort();
    });
    const answer = await this.ask(service, request, gone).catch((error: unknown) => {
      if (error instanceof RequestTimeoutException) {
        response.set('Connection', 'close');
        throw error;
      }
      if (!gone.signal.aborted) throw asHttpError(error);
    });
    if (!answer) return;
    response.writeHead(answer.statusCode as number, endToEnd(answer.headers));
    if (answer.headers['content-type']?.startsWith('text/event-stream')) {
      this.eventStreams.add(response);
      response.flushHeaders();
    }
    // A broken stream closes the caller's connection, which is all that can still be said.
    await pipeline(answer, response).catch(() => undefined);
  }

  /** The HTTP server waits for its requests, and these never end. Their clients reconnect. */
  onModuleDestroy(): void {
    for (const response of this.eventStreams) response.destroy();
  }

  /** Only silence counts as a timeout, and only until the answer begins: an upload may take long. */
  private ask(service: string, request: Request, gone: AbortController): Promise<IncomingMessage> {
    const { 'content-length': length, 'transfer-encoding': chunked } = request.headers;
    const repeatable = ['GET', 'HEAD'].includes(request.method) && !length && !chunked;
    const { SERVICE_TIMEOUT } = this.settings;
    const silence = new AbortController();
    return this.instances.exchange(service, {
      method: request.method,
      path: request.originalUrl,
      headers: headersFor(request),
      repeatable,
      signal: gone.signal,
      timeout: silence.signal,
      write: (outgoing) => {
        const timer = setTimeout(() => {
          // The service has taken all that there is, so the silence is the caller's.
          if (request.complete || outgoing.writableLength > 0) silence.abort();
          else gone.abort(new RequestTimeoutException(bodyStopped(SERVICE_TIMEOUT)));
        }, SERVICE_TIMEOUT);
        const [stop, refresh] = [() => clearTimeout(timer), () => timer.refresh()];
        outgoing.once('response', stop).once('close', stop).on('information', refresh);
        // What a service leaves unread must be drained, or the caller may never look at the answer.
        outgoing.once('close', () => request.unpipe(outgoing).resume());
        if (repeatable) outgoing.end();
        else request.on('data', refresh).pipe(outgoing);
      },
      read: (answer) => answer,
    });
  }
}

export function bodyStopped(timeoutMs: number): string {
  return `The request's body stopped coming for ${timeoutMs / 1000} s`;
}

function asHttpError(error: unknown): unknown {
  if (!(error instanceof ServiceError)) return error;
  const { reason, message } = error;
  return new (reason === 'timeout' ? GatewayTimeoutException : BadGatewayException)(message);
}
