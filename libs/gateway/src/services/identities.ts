import type { Agent } from 'node:http';
import { finished } from 'node:stream/promises';
import { INSTANCE_HEADER } from '@app/platform/graphql/server';
import { answerTo, type Connector } from './connect.js';
import type { Instance } from './discovery.js';

export const PROBE_INTERVAL_MS = 2000;
/** An address counts as a balancer for this long after another process has answered there. */
const SHARED_FOR_MS = 30_000;

/** How to send a request to an address, and which process will get it, if that is known. */
export interface Way {
  via: 'kept' | 'fresh' | Agent;
  id: string | undefined;
}

/**
 * Which process answers at an address, by the id in its health report. A balancer leads to several,
 * and several addresses may lead to one, so the address alone cannot keep a request from coming twice.
 */
export class Identities {
  private readonly byUrl = new Map<string, { id: string; changedAt: number }>();

  constructor(private readonly connector: Connector) {}

  /** Asks for the health report. */
  async ask(instance: Instance, via: Way['via']): Promise<{ ready: boolean; id?: string }> {
    const signal = AbortSignal.timeout(PROBE_INTERVAL_MS);
    const head = { method: 'GET', path: '/health/ready', signal };
    const answer = await answerTo(this.connector.open(instance, head, via), (it) => it.end());
    await finished(answer.resume());
    const id = answer.headers[INSTANCE_HEADER] as string | undefined;
    const last = this.byUrl.get(instance.url);
    if (id && id !== last?.id) {
      this.byUrl.set(instance.url, { id, changedAt: last ? performance.now() : -Infinity });
    }
    return { ready: answer.statusCode === 200, id };
  }

  /** The process at an address that seems to have only one. */
  soleAt({ url }: Instance): string | undefined {
    const last = this.byUrl.get(url);
    return last && performance.now() - last.changedAt > SHARED_FOR_MS ? last.id : undefined;
  }

  /** A way to a process that has not had the request. `reached` holds addresses and ids. */
  async wayPast(reached: ReadonlySet<string>, instance: Instance): Promise<Way | undefined> {
    if (!this.byUrl.has(instance.url)) {
      return reached.has(instance.url) ? undefined : { via: 'fresh', id: undefined };
    }
    const via = this.connector.single(instance);
    const { id } = await this.ask(instance, via).catch(() => ({ id: undefined }));
    return id === undefined || reached.has(id) ? undefined : { via, id };
  }

  keepOnly(urls: ReadonlySet<string>): void {
    for (const url of this.byUrl.keys()) if (!urls.has(url)) this.byUrl.delete(url);
  }
}
