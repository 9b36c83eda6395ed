import { describeError } from '@app/platform/tooling/util';
import { localGateway, readStackSettings } from '../stack/settings.js';
import { CommandError } from '../workspace/command-error.js';
import { Unreachable } from './exit-codes.js';
import { printable } from './output.js';

const READ_TIMEOUT_MS = 30_000;

export interface CommonOptions {
  url?: string;
  token?: string;
  json?: boolean;
}

export class Refused extends CommandError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The console's API. Commands use it too, so they need no database password and work anywhere. */
export class OpsClient {
  private constructor(
    private readonly base: URL,
    private readonly token: string | undefined,
  ) {}

  /** Its paths begin with a service's name. */
  static forGateway({ url, token }: CommonOptions): OpsClient {
    const gateway = url || localGateway(readStackSettings(process.env));
    return new OpsClient(under(gateway, '/console/api/'), token);
  }

  static forInstance(url: string, token: string | undefined): OpsClient {
    return new OpsClient(under(url, '/ops/'), token);
  }

  /** All services, or the one chosen, after checking that it exists. */
  async services(chosen?: string): Promise<string[]> {
    const names = await this.get<string[]>('services');
    if (chosen === undefined) return names;
    if (names.includes(chosen)) return [chosen];
    const known = names.join(', ') || 'none';
    throw new CommandError(
      `There is no service ${JSON.stringify(chosen)}. The services: ${known}.`,
    );
  }

  async get<T>(path: string): Promise<T> {
    return this.json(await this.send(path, undefined, AbortSignal.timeout(READ_TIMEOUT_MS)));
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
      const advice = 'Start the stack with `npm start`, or give its address with --url.';
      throw new Unreachable(
        `No answer from ${this.base.origin}: ${describeError(error)}. ${advice}`,
      );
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
      throw new CommandError(`${this.base.origin} did not answer with JSON. Check the address.`);
    })) as T;
  }
}

function under(url: string, path: string): URL {
  const parsed = URL.parse(path, url);
  if (parsed && /^https?:$/.test(parsed.protocol)) return parsed;
  throw new CommandError(`${JSON.stringify(url)} is not an address such as http://127.0.0.1:4000.`);
}
