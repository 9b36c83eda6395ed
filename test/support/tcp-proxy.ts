import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

const LOOPBACK = '127.0.0.1';

type Mode = 'pass' | 'cut' | 'stall' | 'drop replies';

interface Trap {
  matches: (request: Buffer) => boolean;
  sprung: () => void;
}

/** Stands between a client and a server on loopback, and fails as a network does. */
export class TcpProxy {
  /** Each message, in each direction, is held this long. */
  delayMs = 0;
  /** Each reply is held for this much more. A timer cannot wait for half a millisecond each way. */
  replyDelayMs = 0;

  private readonly server = createServer((client) => this.accept(client));
  private readonly sockets = new Set<Socket>();
  /** Connections that have lost a reply, and so can never be in step again. */
  private readonly deaf = new Set<Socket>();
  private readonly traps: Trap[] = [];
  private mode: Mode = 'pass';

  private constructor(private readonly targetPort: number) {}

  /** Forwards `port`, by default a free one, to `targetPort`. */
  static async start(targetPort: number, port = 0): Promise<TcpProxy> {
    const proxy = new TcpProxy(targetPort);
    await once(proxy.server.listen(port, LOOPBACK), 'listening');
    return proxy;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  /** The same URL, through the proxy. */
  route(url: string): string {
    return Object.assign(new URL(url), { hostname: LOOPBACK, port: this.port }).href;
  }

  /** Breaks the open connections, and each new one, until `restore()`. */
  cut(): void {
    this.mode = 'cut';
    for (const socket of this.sockets) socket.destroy();
  }

  /** Holds all bytes, with the connections left open. `restore()` delivers them. */
  stall(): void {
    this.mode = 'stall';
    for (const socket of this.sockets) socket.pause();
  }

  /** Requests arrive and replies vanish. `restore()` breaks the connections that lost one. */
  dropReplies(): void {
    this.mode = 'drop replies';
  }

  /** Delivers the next request that matches, then breaks its connection in place of the reply. */
  dropReplyTo(matches: (request: Buffer) => boolean): Promise<void> {
    return new Promise((sprung) => this.traps.push({ matches, sprung }));
  }

  /** Ends a cut, a stall or a loss of replies. */
  restore(): void {
    this.mode = 'pass';
    for (const socket of this.deaf) socket.destroy();
    for (const socket of this.sockets) socket.resume();
  }

  async close(): Promise<void> {
    this.cut();
    await new Promise((closed) => this.server.close(closed));
  }

  private accept(client: Socket): void {
    if (this.mode === 'cut') return void client.destroy();
    const server = connect(this.targetPort, LOOPBACK);
    let trap: Trap | undefined;
    this.forward(
      client,
      server,
      () => this.delayMs,
      (request) => {
        const index = trap ? -1 : this.traps.findIndex(({ matches }) => matches(request));
        if (index >= 0) [trap] = this.traps.splice(index, 1);
        return true;
      },
    );
    this.forward(
      server,
      client,
      () => this.delayMs + this.replyDelayMs,
      () => {
        if (this.mode === 'drop replies') this.deaf.add(server);
        if (!trap) return !this.deaf.has(server);
        server.destroy();
        trap.sprung();
        return false;
      },
    );
  }

  private forward(
    from: Socket,
    to: Socket,
    delay: () => number,
    passes: (data: Buffer) => boolean,
  ): void {
    // A chain, so that bytes keep their order when the delay changes.
    let sent = Promise.resolve();
    const send = (action: () => void): void => {
      const due = delay() > 0 && new Promise((done) => setTimeout(done, delay()));
      sent = sent.then(() => due).then(action);
    };
    this.sockets.add(from.setNoDelay());
    from.on('data', (data: Buffer) => passes(data) && send(() => to.write(data)));
    from.on('error', () => undefined);
    from.on('close', () => {
      this.sockets.delete(from);
      this.deaf.delete(from);
      send(() => to.destroySoon());
    });
    if (this.mode === 'stall') from.pause();
  }
}
