import { SERVERS, type Facts, type Server } from './facts.js';
import { oldest, type Known } from './known.js';
import type { Reading } from './reading.js';
import { assessService, type Service } from './service.js';

/** A part that is down. `keys` is the key server, and `token` one that only the gateway takes. */
export interface Outage {
  part: 'gateway' | 'service' | 'keys' | 'token' | Server;
  /** The service that is down, or those that the part fails. None if it fails the gateway. */
  services: string[];
  causes: string[];
  /** When this page noticed. */
  since: number;
  /** The oldest of the figures that it holds up. */
  holdsUp: Known<unknown> | undefined;
}

/** What is known of each part, and since when. Every view is drawn from this. */
export interface System {
  now: number;
  state: 'connecting' | 'live' | 'delayed' | 'degraded' | 'outage';
  services: Service[];
  outages: Outage[];
  /** What the services' health checks find, apart from the echoes of an outage. */
  problems: { service: string; problem: string }[];
}

interface Source {
  service: Service;
  reading: Reading<Facts>;
}

export function assess(
  gateway: Reading<string[]>,
  readings: ReadonlyMap<string, Reading<Facts>>,
  now: number,
): System {
  const sources = (gateway.last?.value ?? []).map((name): Source => {
    const reading = readings.get(name) ?? {};
    const unheard = Boolean(gateway.error ?? reading.error);
    return { reading, service: assessService(name, reading, now, unheard) };
  });
  const services = sources.map(({ service }) => service);
  // What a service said before it fell silent is no news of its servers.
  const heard = gateway.error ? [] : sources.filter(({ reading }) => !reading.error);
  const outages = merged([
    ...gatewayOutage(gateway, services),
    ...SERVERS.flatMap((server) => heard.flatMap((source) => serverOutage(server, source))),
    ...sources.flatMap((source) => serviceOutage(source, gateway)),
  ]);
  const problems = heard.flatMap(({ service, reading: { last } }) => {
    if (!last || SERVERS.some((server) => last.value.down[server])) return [];
    return last.value.latest.problems.map((problem) => ({ service: service.name, problem }));
  });

  const state = (): System['state'] => {
    if (outages.length > 0) return 'outage';
    if (problems.length > 0 || services.some(({ pauses }) => pauses.length > 0)) return 'degraded';
    if (!gateway.last || sources.some(({ reading }) => !reading.last)) return 'connecting';
    return services.flatMap(figuresOf).every((it) => it && !it.old) ? 'live' : 'delayed';
  };
  return { now, state: state(), services, outages, problems };
}

function gatewayOutage({ error, since = 0 }: Reading<string[]>, services: Service[]): Outage[] {
  if (!error) return [];
  const holdsUp = oldest(services.flatMap(figuresOf));
  const part = error.lacksKeys ? 'keys' : 'gateway';
  return [{ part, services: [], causes: [error.message], since, holdsUp }];
}

function serverOutage(part: Server, { service, reading }: Source): Outage[] {
  const down = reading.last?.value.down[part];
  if (!down) return [];
  const holdsUp = oldest<unknown>(
    part === 'kafka' ? lagsOf(service) : [service.counts, service.rates],
  );
  return [{ part, services: [service.name], causes: [down.cause], since: down.since, holdsUp }];
}

function serviceOutage({ service, reading }: Source, gateway: Reading<string[]>): Outage[] {
  const { error, askedAt = 0, since = 0 } = reading;
  if (!error || gateway.error || error.status === 'unreachable') return [];
  // Silence is the service's own only if the gateway went on answering meanwhile.
  const gatewayAnswered = (gateway.since ?? 0) <= askedAt && askedAt < (gateway.last?.at ?? 0);
  if (error.status === 'timeout' && !gatewayAnswered) return [];
  const part = error.lacksKeys ? 'keys' : error.refusesToken ? 'token' : 'service';
  // The gateway checks the token first, so the refusal may be its own until it has passed it again.
  const gatewayAdmits = (gateway.since ?? 0) <= askedAt && since < (gateway.askedAt ?? 0);
  if (part !== 'service' && !gatewayAdmits) return [];
  const holdsUp = oldest(figuresOf(service));
  return [{ part, services: [service.name], causes: [error.message], since, holdsUp }];
}

/** Makes one outage of those that several services have from the same part. */
function merged(outages: Outage[]): Outage[] {
  const byPart = new Map<unknown, Outage>();
  for (const outage of outages) {
    const key = outage.part === 'service' ? outage : outage.part;
    const before = byPart.get(key) ?? { ...outage, services: [] };
    byPart.set(key, {
      part: outage.part,
      services: [...before.services, ...outage.services],
      causes: [...new Set([...before.causes, ...outage.causes])],
      since: Math.min(before.since, outage.since),
      holdsUp: oldest([before.holdsUp, outage.holdsUp]),
    });
  }
  return [...byPart.values()];
}

function figuresOf(service: Service): (Known<unknown> | undefined)[] {
  return [service.counts, service.rates, ...lagsOf(service)];
}

function lagsOf({ links = [] }: Service): (Known<unknown> | undefined)[] {
  return links.filter(({ kind }) => kind === 'consumes').map(({ held }) => held);
}
