import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { OPS_ROUTES } from '@app/platform/tooling/console';
import { describeError } from '@app/platform/tooling/util';
import { HttpApi, Refused, WrongAddress } from '../ops/http-api.js';
import { isAbsent } from '../ops/ops-client.js';

const MAX_BODY_BYTES = 32 * 1024;
/** Shorter than the page waits, or it would blame this command for a service that hangs. */
const NAME_TIMEOUT_MS = 2500;
const ROUTES = new Map([
  ['GET', OPS_ROUTES.reads],
  ['POST', [...OPS_ROUTES.searches, ...OPS_ROUTES.actions]],
]);

/** Answers for `/console/api/` as a gateway with one service would, with the caller's token. */
export class ServiceProxy {
  private constructor(
    private readonly ops: URL,
    /** What the page calls the service, also while it is down. */
    private names: string[],
  ) {}

  /** Fails at once if the address is not a service's, or its `/ops` is off. */
  static async connect(url: string): Promise<ServiceProxy> {
    const api = HttpApi.ofService(url, undefined);
    const names = await api.services().catch((error: unknown) => {
      // It tells its name only to someone with a token.
      if (error instanceof Refused && error.status === 401) return [api.base.host];
      if (!isAbsent(error)) throw error;
      throw new WrongAddress(
        `${api.base.origin} is not a service. Check the address. A gateway has its own /console.`,
      );
    });
    return new ServiceProxy(api.base, names);
  }

  get origin(): string {
    return this.ops.origin;
  }

  /** `path` is `services`, or begins with the service's name. */
  async pass(
    path: string,
    search: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    if (request.method === 'GET' && path === 'services') return this.list(request, response);
    const route = path.split('/').slice(1).join('/');
    if (!ROUTES.get(request.method ?? '')?.includes(route)) {
      throw new Refused(404, 'There is no such route');
    }
    const body = request.method === 'POST' ? await readJson(request) : undefined;
    const gone = new AbortController();
    response.once('close', () => gone.abort());
    const answer = await this.send(route + search, request, gone.signal, body);
    await relay(answer, response);
  }

  private async list(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const signal = AbortSignal.timeout(NAME_TIMEOUT_MS);
    const answer = await this.send('services', request, signal).catch(() => undefined);
    if (answer?.status === 401 || answer?.status === 403) return relay(answer, response);
    const names: unknown = await answer?.json().catch(() => undefined);
    if (Array.isArray(names)) this.names = names.map(String);
    response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify(this.names));
  }

  private async send(
    route: string,
    { headers: { authorization } }: IncomingMessage,
    signal: AbortSignal,
    body?: string,
  ): Promise<Response> {
    const unavailable = (reason: string): never => {
      const outcome = OPS_ROUTES.actions.some((action) => route.startsWith(action))
        ? '; the request may have been carried out'
        : '';
      throw new Refused(
        502,
        `The ${this.names.join()} service is unavailable (${reason})${outcome}`,
      );
    };
    const answer = await fetch(new URL(route, this.ops), {
      ...(body !== undefined && { method: 'POST', body }),
      headers: { 'content-type': 'application/json', ...(authorization && { authorization }) },
      redirect: 'manual',
      signal,
    }).catch((error: unknown) => unavailable(describeError(error)));
    if (/^application\/(x-nd)?json\b/.test(answer.headers.get('content-type') ?? '')) return answer;
    // A page from a proxy that has lost the service.
    await answer.body?.cancel();
    return unavailable(`HTTP ${answer.status} came in place of its answer`);
  }
}

async function relay({ status, headers, body }: Response, response: ServerResponse): Promise<void> {
  response.writeHead(status, { 'Content-Type': headers.get('content-type') ?? '' });
  await pipeline(body ?? [], response);
}

async function readJson(request: IncomingMessage): Promise<string> {
  // Another site's form can post anything but JSON.
  if (!/^application\/json *(;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw new Refused(415, 'Send a body of type application/json');
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new Refused(413, `A body may have ${MAX_BODY_BYTES} bytes`);
  return Buffer.concat(chunks).toString();
}
