import type { ClientRequest, IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import {
  Injectable,
  Logger,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { context, propagation } from '@opentelemetry/api';
import { answerTo, Connector, type RequestHead } from './connect.js';
import { Discovery, type Instance } from './discovery.js';
import { Identities, PROBE_INTERVAL_MS, type Way } from './identities.js';
import { ServiceError } from './service-error.js';
import { ServiceList } from './service-list.js';
import { ServicesSettings } from './services.settings.js';

/** An address may be a balancer, so the list is gone through again, up to these limits. */
const MAX_TRIES = 8;
const TRY_AGAIN_WITHIN_MS = 3000;

export interface ServiceRequest extends RequestHead {
  body?: string;
  /** Whether it does no harm to carry it out twice. */
  repeatable: boolean;
  /** The instances to try, in place of all in turn. */
  among?: Instance[];
  /** Aborts when nobody wants the answer any more. */
  signal?: AbortSignal;
  /** Called for each instance that may have got it. */
  onSent?: () => void;
}

export interface ServiceResponse {
  status: number;
  type: string | undefined;
  body: string;
}

/** A request whose body and answer the caller handles itself. */
export interface Exchange<Result> extends Omit<ServiceRequest, 'body'> {
  /** Sends the body. It is called only once an instance is connected. */
  write: (outgoing: ClientRequest) => void;
  /** If this fails, a repeatable request goes to the next instance. */
  read: (answer: IncomingMessage) => Result | Promise<Result>;
  /** Aborts when the service has taken too long. */
  timeout?: AbortSignal;
}

/**
 * Knows which instances of each service are alive, and sends requests to them in turn. undici's
 * BalancedPool goes on using one that is not ready, and its retries come back to one that has had
 * the request.
 */
@Injectable()
export class Instances implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly logger = new Logger(Instances.name);
  private readonly connector = new Connector();
  private readonly identities = new Identities(this.connector);
  private readonly services: Map<string, { sources: Discovery[]; turn: number }>;
  private readonly down = new Set<string>();
  private timer?: NodeJS.Timeout;

  constructor(
    services: ServiceList,
    private readonly settings: ServicesSettings,
  ) {
    this.services = new Map(
      services.all.map(({ name, urls }) => [
        name,
        { sources: urls.map((url) => new Discovery(url)), turn: 0 },
      ]),
    );
  }

  onApplicationBootstrap(): void {
    // Only to learn who is there: a service that starts beside the gateway is not yet down.
    void this.discover().then(() =>
      Promise.allSettled(this.everyInstance().map((it) => this.identities.ask(it, 'fresh'))),
    );
    this.timer = setInterval(() => void this.probe(), PROBE_INTERVAL_MS);
  }

  onApplicationShutdown(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.connector.close();
  }

  /** Every instance, in the order to try them. One that seemed down may be back, so it comes last. */
  candidates(service: string): Instance[] {
    const known = this.services.get(service);
    if (!known) throw new ServiceError(service, 'unavailable');
    const all = known.sources.flatMap(({ instances }) => instances);
    const up = all.filter(({ url }) => !this.down.has(url));
    const first = known.turn++ % (up.length || 1);
    return [...up.slice(first), ...up.slice(0, first), ...all.filter((it) => !up.includes(it))];
  }

  /** Whether the last probe of it, or request to it, has failed. */
  isDown({ url }: Instance): boolean {
    return this.down.has(url);
  }

  /** Gets a whole answer within SERVICE_TIMEOUT, or throws a ServiceError. */
  send(service: string, { body, ...request }: ServiceRequest): Promise<ServiceResponse> {
    return this.exchange(service, {
      ...request,
      timeout: AbortSignal.timeout(this.settings.SERVICE_TIMEOUT),
      write: (outgoing) => outgoing.end(body),
      read: async (answer) => ({
        status: answer.statusCode as number,
        type: answer.headers['content-type'],
        body: await text(answer),
      }),
    });
  }

  /**
   * Sends to one instance after another until one answers, or throws a ServiceError. None gets it
   * twice, and a request that is not repeatable goes on only while none of it has been sent.
   * Behind a balancer it is not always known who had the first try, so that one may get a second.
   */
  async exchange<Result>(service: string, exchange: Exchange<Result>): Promise<Result> {
    const { repeatable, timeout, signal: wanted } = exchange;
    const signal = timeout && wanted ? AbortSignal.any([timeout, wanted]) : (timeout ?? wanted);
    const head = { ...exchange, signal, headers: { ...exchange.headers } };
    propagation.inject(context.active(), head.headers);

    const reached = new Set<string>();
    let via: Way['via'] = 'kept';
    for (const instance of inRounds(exchange.among ?? this.candidates(service))) {
      const way: Way | undefined =
        reached.size > 0
          ? await this.identities.wayPast(reached, instance)
          : { via, id: this.identities.soleAt(instance) };
      wanted?.throwIfAborted();
      if (timeout?.aborted) throw new ServiceError(service, 'timeout');
      if (!way) continue;
      const outgoing = this.connector.open(instance, head, way.via);
      let sent = false;
      try {
        const answer = await answerTo(outgoing, () => {
          sent = true;
          exchange.onSent?.();
          exchange.write(outgoing);
        });
        return await exchange.read(answer);
      } catch (error) {
        wanted?.throwIfAborted();
        if (sent || !outgoing.reusedSocket) this.markDown(instance, error);
        const outcomeUnknown = sent && !repeatable;
        if (timeout?.aborted) throw new ServiceError(service, 'timeout', outcomeUnknown);
        if (outcomeUnknown) throw new ServiceError(service, 'unavailable', true);
        if (sent) reached.add(instance.url).add(way.id ?? instance.url);
        // The other kept connections may well lead to the same pod as the one that failed.
        via = 'fresh';
      }
    }
    throw new ServiceError(service, 'unavailable');
  }

  /** Finds instances that are new or back, and those that are frozen or stopping before a request does. */
  async probe(): Promise<void> {
    await Promise.all([this.discover(), ...this.everyInstance().map((it) => this.probeOne(it))]);
  }

  private async discover(): Promise<void> {
    await Promise.all(this.sources().map((source) => source.refresh()));
    const listed = new Set(this.everyInstance().map(({ url }) => url));
    for (const url of this.down) if (!listed.has(url)) this.down.delete(url);
    this.identities.keepOnly(listed);
  }

  private sources(): Discovery[] {
    return [...this.services.values()].flatMap(({ sources }) => sources);
  }

  private everyInstance(): Instance[] {
    return this.sources().flatMap(({ instances }) => instances);
  }

  private async probeOne(instance: Instance): Promise<void> {
    try {
      const { ready } = await this.identities.ask(instance, 'fresh');
      if (!ready) this.markDown(instance, 'not ready');
      else if (this.down.delete(instance.url)) this.logger.log(`${describe(instance)} is up`);
    } catch (error) {
      this.markDown(instance, error);
    }
  }

  private markDown(instance: Instance, cause: unknown): void {
    if (this.down.has(instance.url) || !this.timer) return;
    this.down.add(instance.url);
    this.logger.warn(`${describe(instance)} is down: ${String(cause)}`);
  }
}

function* inRounds(instances: Instance[]): Generator<Instance> {
  const deadline = performance.now() + TRY_AGAIN_WITHIN_MS;
  yield* instances;
  for (let tries = instances.length; tries < MAX_TRIES && performance.now() < deadline; tries++) {
    yield instances[tries % instances.length] as Instance;
  }
}

function describe({ url, host }: Instance): string {
  return url.includes(host) ? url : `${host} at ${url}`;
}
