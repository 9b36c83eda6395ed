import { resolve } from 'node:path';
import { z } from 'zod';
import { CommandError } from '../workspace/command-error.js';
import { KAFKA_PORT, POSTGRES_PORT } from '../workspace/ports.js';
import { GATEWAY } from '../workspace/services.js';
import { databaseUrl } from './databases.js';
import { LOOPBACK } from './ports.js';

const Variables = z.object({
  KAFKA_BROKERS: z
    .string()
    .regex(/^\s*[^\s,/]+:\d{1,5}\s*(,\s*[^\s,/]+:\d{1,5}\s*)*$/, 'write host:port,host:port')
    .optional(),
  POSTGRES_URL: z
    .url({
      protocol: /^postgres(ql)?$/,
      error: 'write postgres://user:password@host:5432/postgres',
    })
    .optional(),
  WAYBILL_DATA_DIR: z.string().default('.waybill'),
  WAYBILL_PORT_OFFSET: z.coerce.number().int().min(0).max(40_000).default(0),
});

export interface StackSettings {
  dataDirectory: string;
  /** Added to every local port, so that two stacks can run side by side. */
  portOffset: number;
  kafkaBrokers: string;
  postgresUrl: string;
  /** Whether the stack runs the server itself, because no setting names one. */
  runsKafka: boolean;
  runsPostgres: boolean;
}

/** Where the local stack and its servers are. A variable that is empty counts as unset. */
export function readStackSettings(env: NodeJS.ProcessEnv): StackSettings {
  const parsed = Variables.safeParse(
    Object.fromEntries(Object.entries(env).filter(([, value]) => value)),
  );
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) => `${path.join()}: ${message}`);
    throw new CommandError(['These settings are not valid:', ...problems].join('\n  '));
  }
  const { KAFKA_BROKERS, POSTGRES_URL, WAYBILL_DATA_DIR, WAYBILL_PORT_OFFSET } = parsed.data;
  return {
    dataDirectory: resolve(WAYBILL_DATA_DIR),
    portOffset: WAYBILL_PORT_OFFSET,
    kafkaBrokers:
      KAFKA_BROKERS?.replaceAll(/\s/g, '') ?? `${LOOPBACK}:${KAFKA_PORT + WAYBILL_PORT_OFFSET}`,
    postgresUrl:
      POSTGRES_URL ??
      `postgres://postgres@${LOOPBACK}:${POSTGRES_PORT + WAYBILL_PORT_OFFSET}/postgres`,
    runsKafka: KAFKA_BROKERS === undefined,
    runsPostgres: POSTGRES_URL === undefined,
  };
}

/** How a service of the local stack, or a tool acting for it, reaches its servers. See `idOf`. */
export function serviceVariables(
  settings: StackSettings,
  id: string,
): { DATABASE_URL: string; KAFKA_BROKERS: string } {
  return {
    DATABASE_URL: databaseUrl(settings.postgresUrl, id),
    KAFKA_BROKERS: settings.kafkaBrokers,
  };
}

/** The gateway of the local stack, or of Compose, with no path. */
export function localGateway({ portOffset }: StackSettings): string {
  return `http://${LOOPBACK}:${GATEWAY.port + portOffset}`;
}
