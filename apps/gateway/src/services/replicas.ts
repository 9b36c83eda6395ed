import {
  Injectable,
  Logger,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { context, propagation } from '@opentelemetry/api';
import { Agent, request } from 'undici';
import { ServiceError } from './service-error.js';
import { ServiceList } from './service-list.js';
import { ServicesSettings } from './services.settings.js';

const PROBE_INTERVAL_MS = 2000;
export const CONNECT_TIMEOUT_MS = 2000;

/** Failures to connect, after which a request is known not to have been sent. */
const NOT_SENT = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']);

export interface ServiceRequest {
  method: 'GET' | 'POST';
  /** With its query string, if any. */
  path: string;
  headers?: Record<string, string | undefined>;
  body?: string;
  /** Whether it does no harm to carry it out twice. */
  repeatable: boolean;
  /** Aborts when nobody wants the answer any more. */
  signal?: AbortSignal;
}

export interface ServiceResponse {
  status: number;
  body: string;
}

/** Knows which replicas of each service are alive, and sends requests to them in turn. */
@Injectable()
export class Replicas implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly logger = new Logger(Replicas.name);
  private readonly agent = new Agent({ connect: { timeout: CONNECT_TIMEOUT_MS } });
  private readonly urls: Map<string, string[]>;
  private readonly down = new Set<string>();
  private timer?: NodeJS.Timeout;

  constructor(
    services: ServiceList,
    private readonly settings: ServicesSettings,
  ) {
    this.urls = new Map(services.all.map(({ name, urls }) => [name, [...urls]]));
  }

  onApplicationBootstrap(): void {
    this.timer = setInterval(() => void this.probe(), PROBE_INTERVAL_MS);
  }

  async onApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    await this.agent.destroy();
  }

  /** Every replica, in the order to try them. One that seemed down may be back, so it comes last. */
  candidates(service: string): string[] {
    const urls = this.urls.get(service) ?? [];
    const ordered = urls.toSorted((a, b) => Number(this.down.has(a)) - Number(this.down.has(b)));
    this.urls.set(service, [...ordered.slice(1), ...ordered.slice(0, 1)]);
    return ordered;
  }

  /** Sends to the first replica that answers, or throws a ServiceError. */
  async send(
    service: string,
    { method, path, body, repeatable, headers: given, signal: wanted }: ServiceRequest,
  ): Promise<ServiceResponse> {
    const headers = { ...given };
    propagation.inject(context.active(), headers);
    const timeout = AbortSignal.timeout(this.settings.SERVICE_TIMEOUT);
    const signal = wanted ? AbortSignal.any([timeout, wanted]) : timeout;

    for (const url of this.candidates(service)) {
      try {
        const response = await request(url + path, {
          method,
          headers,
          body,
          signal,
          dispatcher: this.agent,
        });
        return { status: response.statusCode, body: await response.body.text() };
      } catch (error) {
        wanted?.throwIfAborted();
        this.markDown(url, error);
        const outcomeUnknown = !repeatable && mayHaveBeenSent(error as NodeJS.ErrnoException);
        if (timeout.aborted) throw new ServiceError(service, 'timeout', outcomeUnknown);
        if (outcomeUnknown) throw new ServiceError(service, 'unavailable', true);
      }
    }
    throw new ServiceError(service, 'unavailable');
  }

  /** Finds replicas that are frozen or shutting down before a request does, and those that are back. */
  async probe(): Promise<void> {
    await Promise.all([...this.urls.values()].flat().map((url) => this.probeOne(url)));
  }

  private async probeOne(url: string): Promise<void> {
    try {
      const { statusCode, body } = await request(`${url}/health/ready`, {
        dispatcher: this.agent,
        signal: AbortSignal.timeout(PROBE_INTERVAL_MS),
      });
      await body.dump();
      if (statusCode !== 200) this.markDown(url, 'not ready');
      else if (this.down.delete(url)) this.logger.log(`${url} is up`);
    } catch (error) {
      this.markDown(url, error);
    }
  }

  private markDown(url: string, cause: unknown): void {
    if (this.down.has(url) || this.agent.destroyed) return;
    this.down.add(url);
    this.logger.warn(`${url} is down: ${String(cause)}`);
  }
}

export function mayHaveBeenSent({ syscall, code }: NodeJS.ErrnoException): boolean {
  return syscall !== 'connect' && !NOT_SENT.has(code ?? '');
}
