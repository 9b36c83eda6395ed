import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import pg from 'pg';
import { NODE_FLAGS } from '../../../libs/cli/src/build/node-flags.js';
import { until } from '../../support/until.js';
import { Contestant } from './contestant.js';
import { Topics } from './topics.js';

export interface Options {
  scale: number;
  rounds: number;
  soakMinutes?: number;
  profile?: string;
  waybillOnly?: boolean;
}

export interface Servers {
  kafkaBrokers: string;
  postgresUrl: string;
  /** A listener of the benchmark's own broker, which tells its clients to come through a proxy. */
  farKafka?: { port: number; proxyPort: number };
}

export interface Database {
  name: string;
  url: string;
  query(sql: string, values?: unknown[]): Promise<pg.QueryResult>;
  /** The first column of the first row. */
  value(sql: string, values?: unknown[]): Promise<any>;
  disconnect(): Promise<void>;
}

type Cleanup = () => unknown;

export const unique = () => `bench${randomBytes(4).toString('hex')}`;

export async function waitFor(what: string, condition: () => unknown, intervalMs = 5) {
  if (!(await until(condition, 600_000, intervalMs))) throw new Error(`Timed out on ${what}`);
}

/** Lends each run its processes, databases and topics, and takes them back afterwards. */
export class Lab {
  readonly topics: Topics;
  /** Names the profiles of the current run. */
  label = '';
  private readonly contestants: Contestant[] = [];
  private readonly cleanups = { run: [] as Cleanup[], family: [] as Cleanup[] };
  private readonly templates = new Map<string, string>();
  private closed = false;

  constructor(
    readonly options: Options,
    readonly servers: Servers,
    private readonly directory: string,
  ) {
    this.topics = new Topics(servers.kafkaBrokers, (cleanup) => this.defer(cleanup));
  }

  /** A count or a duration, at the size that `--scale` asks for. */
  scaled(full: number, least = 1) {
    return Math.max(least, Math.round(full * this.options.scale));
  }

  defer(cleanup: Cleanup) {
    this.cleanups.run.push(cleanup);
  }

  /** Boots a file of contestants/. It does no work before its `start`. */
  async launch(script: string, settings: Record<string, unknown>, env: NodeJS.ProcessEnv) {
    if (this.closed) throw new Error('The benchmark was stopped');
    const { profile } = this.options;
    const name = `${this.label}-${(settings.app as string) ?? this.contestants.length}`;
    const isOurs = ['waybill', 'sample', 'processes', 'many-types', 'tenants'].includes(script);
    const contestant = new Contestant({
      script: join(this.directory, 'build', `${script}.js`),
      flags: NODE_FLAGS,
      settings: { name: unique(), ...settings },
      env: {
        NODE_ENV: 'production',
        AUTH_MODE: 'open',
        PORT: '0',
        KAFKA_BROKERS: this.servers.kafkaBrokers,
        ...env,
      },
      logFile: join(this.directory, `${name}.log`),
      profileFile: profile && isOurs ? join(profile, `${name}.cpuprofile`) : undefined,
    });
    this.contestants.push(contestant);
    await contestant.booted;
    return contestant;
  }

  /** A new database. Copying files ends with a checkpoint, so no run pays for the one before. */
  async database(template = 'template0', cleanups = this.cleanups.run): Promise<Database> {
    const name = unique();
    await this.administer(`CREATE DATABASE ${name} TEMPLATE ${template} STRATEGY FILE_COPY`);
    cleanups.push(() => this.administer(`DROP DATABASE ${name} WITH (FORCE)`));
    return this.connect(name);
  }

  /** The connection ends when the database is dropped. */
  async connect(name: string): Promise<Database> {
    const url = Object.assign(new URL(this.servers.postgresUrl), { pathname: name }).href;
    const client = new pg.Client(url).on('error', () => undefined);
    await client.connect();
    return {
      name,
      url,
      query: (sql, values) => client.query(sql, values),
      value: async (text, values) =>
        (await client.query({ text, values, rowMode: 'array' })).rows[0]?.[0],
      disconnect: () => client.end(),
    };
  }

  /** A copy of the database that `fill` made the first time that `key` was asked for. */
  async copyOf(key: string, fill: (database: Database) => Promise<void>) {
    if (!this.templates.has(key)) {
      const template = await this.database(undefined, this.cleanups.family);
      await fill(template);
      await template.query('VACUUM ANALYZE');
      await template.disconnect();
      this.templates.set(key, template.name);
    }
    return this.database(this.templates.get(key));
  }

  async administer(sql: string) {
    const client = new pg.Client(this.servers.postgresUrl);
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  }

  async endRun() {
    await Promise.all(this.contestants.splice(0).map((contestant) => contestant.kill()));
    await cleanUp(this.cleanups.run);
  }

  /** Saves the profiles, and ends the run's processes. */
  async stopContestants() {
    for (const contestant of this.contestants) await contestant.stop();
  }

  async endFamily() {
    this.templates.clear();
    await cleanUp(this.cleanups.family);
  }

  async close() {
    this.closed = true;
    await this.endRun();
    await this.endFamily();
  }
}

async function cleanUp(cleanups: Cleanup[]) {
  while (cleanups.length > 0) {
    try {
      await cleanups.pop()?.();
    } catch (error) {
      console.error(`Could not clean up: ${(error as Error).message}`);
    }
  }
}
