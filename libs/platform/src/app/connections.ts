import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { AppSettings } from './app-settings.js';

/** Longer than the gateway keeps a connection that is idle. */
const LINGER_MS = 1500;

/**
 * Leaves it to the client to close a kept connection. If the server closes one just as a request is
 * sent on it, the request fails, and the client cannot know whether it was carried out.
 */
@Injectable()
export class Connections implements OnModuleDestroy {
  private readonly answering = new Set<ServerResponse>();
  private readonly sockets = new Set<Socket>();
  private server: Server | undefined;
  private closing = false;
  private lastKeptAt = -Infinity;

  constructor(private readonly settings: AppSettings) {}

  watch(server: Server): void {
    this.server = server;
    server.keepAliveTimeout = this.settings.KEEP_ALIVE_TIMEOUT;
    // This one ends a connection that a balancer has opened ahead of its first request.
    server.headersTimeout = Math.max(server.headersTimeout, server.keepAliveTimeout);
    server.on('connection', (socket: Socket) => {
      if (this.closing) closeUnlessUsed(socket);
      this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    });
    server.prependListener('request', (_, response: ServerResponse) => {
      if (this.closing) response.shouldKeepAlive = false;
      this.answering.add(response);
      response.once('close', () => {
        this.answering.delete(response);
        if (response.shouldKeepAlive) this.lastKeptAt = performance.now();
      });
    });
  }

  /** Goes on serving until the clients that were busy a moment ago have let their connections go. */
  async drain(): Promise<void> {
    this.keepNoMore();
    const left = this.lastKeptAt + LINGER_MS - performance.now();
    // Most of a short SHUTDOWN_TIMEOUT is needed for the jobs and the leases.
    if (left > 0) await sleep(Math.min(left, this.settings.SHUTDOWN_TIMEOUT / 4));
  }

  /** The server waits for its connections, and would wait out one that is kept after its answer. */
  onModuleDestroy(): void {
    this.keepNoMore();
  }

  private keepNoMore(): void {
    if (this.closing) return;
    this.closing = true;
    for (const socket of this.sockets) closeUnlessUsed(socket);
    for (const response of this.answering) response.shouldKeepAlive = false;
    // For an answer whose headers have promised already to keep the connection.
    if (this.server) this.server.keepAliveTimeout = LINGER_MS;
  }
}

/** Node closes idle connections with the server, but waits for one that has had no request yet. */
function closeUnlessUsed(socket: Socket): void {
  setTimeout(() => socket.bytesRead === 0 && socket.destroy(), LINGER_MS).unref();
}
