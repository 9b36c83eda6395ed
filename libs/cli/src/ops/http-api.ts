import { describeError } from '@app/platform/tooling/util';
import { CommandError } from '../workspace/command-error.js';
import { Unreachable } from './exit-codes.js';
import { printable } from './output.js';

const READ_TIMEOUT_MS = 30_000;

export class Refused extends CommandError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Nothing is listening, or it hangs. */
export class NoAnswer extends Unreachable {}

/** Something else answers there, such as an app's page for every path. */
export class WrongAddress extends CommandError {}

/** Calls the JSON API under one address. */
export class HttpApi {
  private constructor(
    readonly base: URL,
    private readonly token: string | undefined,
  ) {}

  /** Its paths begin with a service's name. */
  static ofGateway(url: string, token: string | undefined): HttpApi {
    return new HttpApi(under(url, '/console/api/'), token);
  }

  static ofService(url: string, token: string | undefined): HttpApi {
    return new HttpApi(under(url, '/ops/'), token);
  }

  /** The names of the services behind it. */
  async services(): Promise<string[]> {
    const names = await this.get<unknown>('services');
    if (Array.isArray(names) && names.every((name) => typeof name === 'string')) return names;
    throw new WrongAddress(
      `${this.base.origin} did not answer with its services. Check the address.`,
    );
  }

  /** A read, which is given up in time. One with a `body` is sent as a POST. */
  async get<T>(path: string, body?: object): Promise<T> {
    return this.json(await this.send(path, body, AbortSignal.timeout(READ_TIMEOUT_MS)));
  }

  async post<T>(path: string, body: object): Promise<T> {
    return this.json(await this.send(path, body));
  }

  async send(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
    const response = await fetch(new URL(path, this.base), {
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
      headers: {
        'content-type': 'application/json',
        ...(this.token && { authorization: `Bearer ${this.token}` }),
      },
      signal,
    }).catch((error: unknown) => {
      const advice = 'Start it with `npm start`, or give its address with --url.';
      throw new NoAnswer(`No answer from ${this.base.origin}: ${describeError(error)}. ${advice}`);
    });
    if (response.ok) return response;

    const { status } = response;
    const { message } = (await response.json().catch(() => ({}))) as { message?: string };
    const reason = printable(String(message ?? `HTTP ${status} from ${this.base.origin}`));
    if (status >= 502) throw new Unreachable(reason);
    const advice = status === 401 ? '. Give a token with --token or API_TOKEN.' : '';
    throw new Refused(status, reason + advice);
  }

  private async json<T>(response: Response): Promise<T> {
    return (await response.json().catch(() => {
      throw new WrongAddress(`${this.base.origin} did not answer with JSON. Check the address.`);
    })) as T;
  }
}

function under(url: string, path: string): URL {
  const parsed = URL.parse(path, url);
  if (parsed && /^https?:$/.test(parsed.protocol)) return parsed;
  throw new CommandError(`${JSON.stringify(url)} is not an address such as http://127.0.0.1:4000.`);
}
