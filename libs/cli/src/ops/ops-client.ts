import { CommandError } from '../workspace/command-error.js';
import { findWorkspace } from '../workspace/find-workspace.js';
import { HttpApi, NoAnswer, Refused, WrongAddress } from './http-api.js';

export interface CommonOptions {
  url?: string;
  token?: string;
  json?: boolean;
}

/**
 * The console's API, at a gateway or at one service. Commands use it too, so they need no database
 * password and work anywhere. Its paths begin with a service's name.
 */
export class OpsClient {
  private constructor(
    private readonly api: HttpApi,
    private readonly names: string[],
    /** Whether the address is a service's own. */
    readonly isDirect: boolean,
  ) {}

  static async connect({ url, token }: CommonOptions): Promise<OpsClient> {
    const gateway = HttpApi.ofGateway(url || (await localGateway()), token);
    const viaGateway = async (): Promise<OpsClient> =>
      new OpsClient(gateway, await gateway.services(), false);
    if (!url) return viaGateway();

    // The service first: an app's own routes and guards may answer for a gateway's paths.
    const service = HttpApi.ofService(url, token);
    try {
      return new OpsClient(service, await service.services(), true);
    } catch (error) {
      if (error instanceof NoAnswer) throw error;
      // A proxy in front of a gateway may refuse /ops in any way.
      return viaGateway().catch((second: unknown) => {
        if (!isAbsent(error)) throw error;
        if (!isAbsent(second)) throw second;
        throw new WrongAddress(
          `${gateway.base.origin} is neither a gateway nor a service. Check the address.`,
        );
      });
    }
  }

  /** All services, or the one chosen, after checking that it exists. */
  services(chosen?: string): string[] {
    if (chosen === undefined) return this.names;
    if (this.names.includes(chosen)) return [chosen];
    const known = this.names.join(', ') || 'none';
    throw new CommandError(
      `There is no service ${JSON.stringify(chosen)}. The services: ${known}.`,
    );
  }

  get<T>(path: string): Promise<T> {
    return this.api.get(this.routed(path));
  }

  search<T>(path: string, body: object): Promise<T> {
    return this.api.get(this.routed(path), body);
  }

  post<T>(path: string, body: object): Promise<T> {
    return this.api.post(this.routed(path), body);
  }

  send(path: string, body: object): Promise<Response> {
    return this.api.send(this.routed(path), body);
  }

  private routed(path: string): string {
    return this.isDirect ? path.slice(path.indexOf('/') + 1) : path;
  }
}

/** Whether the error says that the address has no such API. */
export function isAbsent(error: unknown): boolean {
  return error instanceof WrongAddress || (error instanceof Refused && error.status === 404);
}

async function localGateway(): Promise<string> {
  if (!findWorkspace(process.cwd())) {
    throw new CommandError("Give the service's address, as in --url http://127.0.0.1:3000.");
  }
  const stack = await import('../stack/settings.js');
  return stack.localGateway(stack.readStackSettings(process.env));
}
