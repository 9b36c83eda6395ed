import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Entry } from './checker.js';
import { Random } from './random.js';

/** Longer than the calling job's timeout. */
const TOO_SLOW_MS = 3000;

/** Somebody else's API: often slow, sometimes failing, and acting once for each idempotency key. */
export class OutsideServer {
  readonly applied: Entry[] = [];
  /** While set, it fails half of the calls and answers the rest too late. */
  broken = false;

  private readonly keys = new Set<unknown>();
  private readonly random: Random;
  private readonly server = createServer(({ url = '', headers }, response) => {
    const { random, broken } = this;
    if (random.chance(broken ? 0.5 : 0.05)) return void response.writeHead(503).end();
    const [, key = '', n] = url.split('/');
    if (!this.keys.has(headers['idempotency-key'])) this.applied.push({ key, n: Number(n) });
    this.keys.add(headers['idempotency-key']);
    const delay = broken || random.chance(0.01) ? TOO_SLOW_MS : random.below(200);
    setTimeout(() => response.end(), delay);
  });

  constructor(seed: number) {
    this.random = new Random(seed, 'outside');
  }

  /** Resolves with its URL. */
  async listen() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }
}
