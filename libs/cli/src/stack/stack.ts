import { isDeepStrictEqual } from 'node:util';
import { urlVariable } from '../workspace/names.js';
import { GATEWAY, idOf, type Service } from '../workspace/services.js';
import { AppProcess } from './app-process.js';
import { createDatabases } from './databases.js';
import { hasKafkaJars } from './kafka-jars.js';
import {
  appInstances,
  selectInstances,
  stackListeners,
  type Instance,
  type InstanceCounts,
  type Listener,
  type Selection,
} from './layout.js';
import { assertPortsFree, LOOPBACK } from './ports.js';
import { assertBrokerAnswers, type Servers } from './servers.js';
import { serviceVariables, type StackSettings } from './settings.js';
import type { Spares } from './spares.js';

export interface Reporter {
  progress(message: string): void;
  line(label: string, line: string): void;
}

export interface StackOptions extends Selection {
  services: Service[];
  instances: InstanceCounts;
  settings: StackSettings;
  servers: Servers;
  /** The apps' variables. The stack adds those that connect them. */
  env: NodeJS.ProcessEnv;
  /** Where the built apps are, once `build` has resolved. */
  outDirectory: string;
  build: (apps: string[]) => Promise<void>;
  reporter: Reporter;
  spares?: Spares;
  onCrash?: (app: AppProcess, ending: string) => void;
}

/** Kafka, Postgres and every app of the workspace, as processes on this machine. */
export class Stack {
  apps: AppProcess[];
  private listed: Service[];

  constructor(private readonly options: StackOptions) {
    this.listed = options.services;
    this.apps = this.instancesOf(this.listed).map((instance) => this.createApp(instance));
  }

  /** The names of the services that run. */
  get services(): string[] {
    return this.listed.map(({ name }) => name).filter((name) => this.urls(name).length > 0);
  }

  get graphqlUrl(): string {
    return `${this.urls(GATEWAY.name)[0]}/graphql`;
  }

  /** One for each instance. */
  urls(app: string): string[] {
    return this.apps.filter((it) => it.app === app).map(({ url }) => url);
  }

  async start(): Promise<void> {
    const { settings, build } = this.options;
    await assertPortsFree(
      stackListeners(
        settings,
        this.apps.map((app) => app.instance),
      ),
      settings.portOffset,
    );
    const names = [GATEWAY.name, ...this.services];
    await Promise.all([
      this.step('Kafka is up', this.startKafka()),
      this.step('Postgres is up, with a database for each service', this.startPostgres()),
      this.step(`Built ${names.join(', ')}`, build(names)),
    ]);
    // The gateway would run without its services, but would begin by reporting them down.
    await Promise.all(
      this.apps.filter(({ app }) => app !== GATEWAY.name).map((app) => app.start()),
    );
    await this.apps.find(({ app }) => app === GATEWAY.name)?.start();
    await Promise.all(this.apps.map((app) => this.step(`${app.label} is ready`, app.settle())));
  }

  /**
   * Takes another list of services. It makes the new ones' databases, and leaves it to the caller
   * to start the apps that it has added and to stop those that it has removed.
   */
  async relist(services: Service[]): Promise<{ added: AppProcess[]; removed: AppProcess[] }> {
    const { settings } = this.options;
    const instances = this.instancesOf(services);
    const apps = instances.map(
      (it) =>
        this.apps.find(({ instance }) => isDeepStrictEqual(instance, it)) ?? this.createApp(it),
    );
    const added = apps.filter((app) => !this.apps.includes(app));
    const removed = this.apps.filter((app) => !apps.includes(app));
    const isNew = ({ port }: Listener): boolean =>
      added.some(({ instance }) => instance.port === port) &&
      !removed.some(({ instance }) => instance.port === port);
    await assertPortsFree(stackListeners(settings, instances).filter(isNew), settings.portOffset);
    await createDatabases(settings.postgresUrl, idsOf(services, added));
    this.listed = services;
    this.apps = apps;
    return { added, removed };
  }

  /** Apps go first: they need the servers to leave their groups and hand over their leases. */
  async stop(): Promise<void> {
    const { kafka, postgres } = this.options.servers;
    await Promise.all(this.apps.map((app) => app.stop()));
    await Promise.all([kafka?.stop(), postgres?.stop()]);
  }

  private instancesOf(services: Service[]): Instance[] {
    const { instances, settings } = this.options;
    const all = appInstances(services, instances, settings.portOffset);
    return selectInstances(all, this.options, settings.portOffset);
  }

  private createApp(instance: Instance): AppProcess {
    const { outDirectory, env, spares, reporter, onCrash } = this.options;
    const app: AppProcess = new AppProcess(instance, {
      outDirectory,
      spares,
      env: () => ({ ...env, ...this.variables(instance.app) }),
      onLine: (line) => reporter.line(instance.label, line),
      onCrash: (ending) => onCrash?.(app, ending),
    });
    return app;
  }

  private async startKafka(): Promise<void> {
    const { servers, settings, reporter } = this.options;
    if (!servers.kafka) return assertBrokerAnswers(settings.kafkaBrokers);
    if (!hasKafkaJars()) reporter.progress('Kafka is downloaded on first use, which takes a while');
    await servers.kafka.start();
  }

  private async startPostgres(): Promise<void> {
    const { servers, settings } = this.options;
    await servers.postgres?.start();
    await createDatabases(settings.postgresUrl, idsOf(this.listed, this.apps));
  }

  private async step(done: string, work: Promise<void>): Promise<void> {
    await work;
    this.options.reporter.progress(done);
  }

  private variables(app: string): Record<string, string> {
    const { settings, env } = this.options;
    const service = this.listed.find(({ name }) => name === app);
    if (service) {
      // On the stack's own broker there is nobody else to create them.
      const external = env.KAFKA_CREATE_EXTERNAL_TOPICS || String(settings.runsKafka);
      return {
        ...serviceVariables(settings, idOf(service)),
        KAFKA_CREATE_EXTERNAL_TOPICS: external,
      };
    }
    return Object.fromEntries(
      this.listed.map(({ name, port }) => {
        const variable = urlVariable(name);
        // A service that is left out may be running elsewhere, such as under an editor.
        const elsewhere = env[variable] || `http://${LOOPBACK}:${port + settings.portOffset}`;
        return [variable, this.urls(name).join(',') || elsewhere];
      }),
    );
  }
}

function idsOf(services: Service[], apps: AppProcess[]): string[] {
  return services.filter(({ name }) => apps.some(({ app }) => app === name)).map(idOf);
}
