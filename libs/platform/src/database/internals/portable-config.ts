import { join } from 'node:path';
import pg from 'pg';
import { forPg, type Server } from '../server.js';
import { ANY_HOST } from '../tls.js';

interface Parameters {
  [name: string]: unknown;
  password?: string | null | ((parameters: Parameters) => string | Promise<string>);
  ssl?: boolean | Record<string, unknown>;
}

const RESOLVED = ['host', 'port', 'user', 'database', 'options', 'sslnegotiation'];

/**
 * The same options as data that another thread can be sent, with pg's defaults and the password of
 * the moment filled in. It throws for those that are code, since to leave one out could send the
 * password to another server, or skip a check of its certificate. `anyHost` stands for `ANY_HOST`.
 */
export async function portableConfig(server: Server): Promise<object> {
  const config = forPg(server);
  if (config.stream) throw new Error('the connection has a "stream" of its own');
  const { connectionString: _, ...plain } = config;
  const client = new pg.Client(config) as unknown as { connectionParameters: Parameters };
  const parameters = client.connectionParameters;
  const { password, ssl } = parameters;
  for (const [name, value] of Object.entries(typeof ssl === 'object' ? { ...ssl } : {})) {
    const isCode = typeof value === 'function' || (name === 'secureContext' && value);
    if (isCode && value !== ANY_HOST)
      throw new Error(`the connection has an "ssl.${name}" of its own`);
  }
  return {
    ...plain,
    ...Object.fromEntries(RESOLVED.map((name) => [name, parameters[name]])),
    password: typeof password === 'function' ? await password(parameters) : password,
    ssl: ssl && typeof ssl === 'object' ? portableTls(ssl) : ssl,
  };
}

function portableTls({ checkServerIdentity, key, ...rest }: Record<string, unknown>): object {
  // pg hides the key from a spread.
  return { ...rest, key, anyHost: checkServerIdentity === ANY_HOST };
}

/** Files from which another thread may resolve pg, the likeliest first. */
export function pgAnchors(): string[] {
  const own = ownFile();
  return [own, process.argv[1], join(process.cwd(), 'main.js')].filter((it) => it !== undefined);
}

/**
 * Neither `import.meta` nor `__filename` is there in both builds. To have the stack printed would
 * make Node parse the app's whole source map, and keep it.
 */
function ownFile(): string | undefined {
  const prepare: unknown = Reflect.get(Error, 'prepareStackTrace');
  Error.prepareStackTrace = (_, [frame]) => frame?.getFileName() ?? undefined;
  try {
    return new Error().stack;
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepare);
  }
}
