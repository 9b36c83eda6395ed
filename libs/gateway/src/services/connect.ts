import http, {
  type ClientRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
} from 'node:http';
import https from 'node:https';
import type { Duplex } from 'node:stream';
import type { Instance } from './discovery.js';

export const CONNECT_TIMEOUT_MS = 2000;

/** A service that is stopping waits longer than this, so it closes nothing that may still be used. */
const MAX_IDLE_MS = 1000;
const MAX_AGE_MS = 1000;
const MAX_REQUESTS = 50;

export interface RequestHead {
  method: string;
  /** With its query string, if any. */
  path: string;
  headers?: OutgoingHttpHeaders;
  signal?: AbortSignal;
}

/**
 * Connections to the services. Each is used only briefly: a balancer such as a Kubernetes Service
 * picks a pod for a connection and not for a request, so one that is kept never meets a new pod.
 */
export class Connector {
  private readonly plain = shortLived(http.Agent);
  private readonly secure = shortLived(https.Agent);

  /** Begins a request, of which nothing is sent yet. Pass it to `answerTo` at once. */
  open(
    { url, host }: Instance,
    head: RequestHead,
    via: 'kept' | 'fresh' | http.Agent,
  ): ClientRequest {
    const target = new URL(url);
    const secure = target.protocol === 'https:';
    const given = Object.entries(head.headers ?? {}).filter(([, value]) => value !== undefined);
    return (secure ? https : http).request(target, {
      method: head.method,
      path: target.pathname.replace(/\/$/, '') + head.path,
      // Behind TLS, the host name chooses the certificate and often the service.
      headers: { host, ...Object.fromEntries(given), ...(secure && { host }) },
      agent: via === 'kept' ? (secure ? this.secure : this.plain) : via !== 'fresh' && via,
      signal: head.signal,
    });
  }

  /** One connection for a few requests in a row, which therefore reach the same pod. */
  single({ url }: Instance): http.Agent {
    const { Agent } = url.startsWith('https:') ? https : http;
    return new Agent({ keepAlive: true, maxSockets: 1, timeout: MAX_IDLE_MS });
  }

  close(): void {
    this.plain.destroy();
    this.secure.destroy();
  }
}

/**
 * Calls `write` once the request has a connection, so that until then the instance is known to have
 * received nothing. It listens from the start: an error can follow an event before any `await` ends.
 */
export function answerTo(
  outgoing: ClientRequest,
  write: (outgoing: ClientRequest) => void,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    // An error that comes after the answer has begun reaches the answer's stream too.
    outgoing.once('response', resolve).on('error', reject);
    outgoing.once('socket', (socket) => {
      if (outgoing.reusedSocket) return afterPoll(() => socket.destroyed || write(outgoing));
      const giveUp = (): void => void outgoing.destroy(new Error('No connection in time'));
      const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
      outgoing.once('close', () => clearTimeout(timer));
      socket.once(outgoing.protocol === 'https:' ? 'secureConnect' : 'connect', () => {
        clearTimeout(timer);
        write(outgoing);
      });
    });
  });
}

/** By then a close that has reached this machine is seen, so nothing is sent into that connection. */
function afterPoll(callback: () => unknown): void {
  setImmediate(() => setImmediate(callback));
}

function shortLived(Agent: typeof http.Agent): http.Agent {
  const uses = new WeakMap<Duplex, { since: number; requests: number }>();
  class ShortLivedAgent extends Agent {
    override keepSocketAlive(socket: Duplex): unknown {
      const use = uses.get(socket) ?? { since: performance.now(), requests: 0 };
      uses.set(socket, use);
      const spent = ++use.requests >= MAX_REQUESTS || performance.now() - use.since >= MAX_AGE_MS;
      return !spent && (super.keepSocketAlive(socket) as unknown);
    }
  }
  return new ShortLivedAgent({ keepAlive: true, timeout: MAX_IDLE_MS });
}
