import { once } from 'node:events';
import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import {
  BadGatewayException,
  GatewayTimeoutException,
  Injectable,
  type OnApplicationShutdown,
  type OnModuleDestroy,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { CONNECT_TIMEOUT_MS, Replicas } from '../services/replicas.js';
import { ServiceError } from '../services/service-error.js';
import { ServicesSettings } from '../services/services.settings.js';
import { endToEnd, headersFor } from './headers.js';

// Under the 5 s after which a Node server closes an idle connection.
const KEEP_ALIVE = { keepAlive: true, timeout: 4000 };

/** Passes a request to a service and its answer back, as streams. Node's client changes no byte. */
@Injectable()
export class Forwarder implements OnModuleDestroy, OnApplicationShutdown {
  private readonly agents = {
    http: new http.Agent(KEEP_ALIVE),
    https: new https.Agent(KEEP_ALIVE),
  };
  private readonly eventStreams = new Set<Response>();

  constructor(
    private readonly replicas: Replicas,
    private readonly settings: ServicesSettings,
  ) {}

  async forward(service: string, request: Request, response: Response): Promise<void> {
    const gone = new AbortController();
    response.once('close', () => {
      this.eventStreams.delete(response);
      if (!response.writableFinished || !request.complete) gone.abort();
    });
    const answer = await this.ask(service, request, gone.signal);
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

  onApplicationShutdown(): void {
    for (const agent of Object.values(this.agents)) agent.destroy();
  }

  /** The body is not touched until a replica is connected, so until then the next one can be tried. */
  private async ask(
    service: string,
    request: Request,
    signal: AbortSignal,
  ): Promise<IncomingMessage> {
    const { 'content-length': length, 'transfer-encoding': chunked } = request.headers;
    const repeatable = ['GET', 'HEAD'].includes(request.method) && !length && !chunked;
    for (const url of this.replicas.candidates(service)) {
      const outgoing = await this.connect(new URL(url), request, signal);
      if (!outgoing) continue;
      let timedOut = false;
      outgoing.setTimeout(this.settings.SERVICE_TIMEOUT, () => {
        timedOut = true;
        outgoing.destroy();
      });
      // What a service leaves unread must be drained, or the caller may never look at the answer.
      outgoing.once('close', () => request.unpipe(outgoing).resume());
      if (repeatable) outgoing.end();
      else request.pipe(outgoing);
      try {
        const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
        outgoing.setTimeout(0);
        return answer;
      } catch {
        const { message } = new ServiceError(
          service,
          timedOut ? 'timeout' : 'unavailable',
          !repeatable,
        );
        if (timedOut) throw new GatewayTimeoutException(message);
        if (!repeatable) throw new BadGatewayException(message);
      }
    }
    throw new BadGatewayException(new ServiceError(service, 'unavailable').message);
  }

  /** Undefined if the replica cannot be reached. */
  private async connect(
    url: URL,
    request: Request,
    signal: AbortSignal,
  ): Promise<ClientRequest | undefined> {
    const secure = url.protocol === 'https:';
    const outgoing = (secure ? https : http).request(url, {
      method: request.method,
      path: url.pathname.replace(/\/$/, '') + request.originalUrl,
      // Behind TLS, the host name chooses the certificate and often the service.
      headers: { ...headersFor(request), ...(secure && { host: url.host }) },
      agent: secure ? this.agents.https : this.agents.http,
      signal,
    });
    // An error that comes after the answer has begun reaches the answer's stream too.
    outgoing.on('error', () => undefined);
    try {
      const [socket] = (await once(outgoing, 'socket')) as [Socket];
      if (outgoing.reusedSocket) return outgoing;
      const timeout = { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) };
      await once(socket, secure ? 'secureConnect' : 'connect', timeout);
      return outgoing;
    } catch {
      outgoing.destroy();
      return undefined;
    }
  }
}
