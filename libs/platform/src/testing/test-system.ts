import type { INestApplication } from '@nestjs/common';
import type { AppModule } from '../app/create-app.js';
import type { Variables } from '../settings/environment.js';
import type { Topic } from '../topic/define-topic.js';
import { delayMillis, type Delay } from '../util/duration.js';
import { describeError } from '../util/errors.js';
import { advance, drain, type DrainOptions } from './drain.js';
import { withOwnEntities } from './own-entities.js';
import { withCauses } from './reveal-causes.js';
import { TestApp } from './test-app.js';
import { TestClient, TestUsers, type TestUser } from './test-client.js';
import { startTestGateway } from './test-gateway.js';
import { startTestService, type TestAppOptions, type TestService } from './test-service.js';

/**
 * Starts several services as `createTestApp` starts one, each on a database of its own. What one
 * publishes reaches all that consume the topic. `options` has those of `createTestApp`, by service.
 *
 * @example
 * const system = await createTestSystem({ orders: OrdersModule, stock: StockModule });
 * onTestFinished(() => system.close());
 *
 * await system.graphql(PLACE_ORDER);
 * await system.drain();
 * expect(system.apps.stock.published(Reservations)).toHaveLength(1);
 */
export async function createTestSystem<Name extends string>(
  modules: Record<Name, AppModule>,
  options: Partial<Record<NoInfer<Name>, TestAppOptions>> = {},
): Promise<TestSystem<Name>> {
  checkNames(modules, options);
  // Nest has one logger for the process, which the last app to start would set.
  const levels = Object.values<TestAppOptions | undefined>(options).map((it) => it?.env?.LOG_LEVEL);
  const LOG_LEVEL = levels.find(Boolean);
  const logging = LOG_LEVEL ? { LOG_LEVEL } : {};
  const services: TestService[] = [];
  const startedAt = Date.now();
  for (const [name, module] of Object.entries<AppModule>(modules)) {
    const own = options[name as Name];
    const start = (): Promise<TestService> =>
      startTestService(module, { ...own, env: { ...own?.env, ...logging } }, startedAt);
    try {
      services.push({ ...(await withOwnEntities(module, Object.values(modules), start)), name });
    } catch (cause) {
      // What a shutdown hook throws would hide the cause.
      await closeAll(services).catch(() => undefined);
      throw new Error(`${name} did not start: ${describeError(cause)}`, { cause });
    }
  }
  return new TestSystem(services, logging);
}

function checkNames(modules: Record<string, AppModule>, options: object): void {
  const names = Object.keys(modules ?? {});
  const isModule = (it?: AppModule): boolean => typeof it === 'function' || !!it?.module;
  const wrong = names.find((name) => !isModule(modules[name]));
  if (names.length === 0 || wrong !== undefined) {
    throw new TypeError(
      'createTestSystem() takes modules by name, as in { orders: OrdersModule }' +
        (wrong === undefined ? '' : `, and "${wrong}" is not a module`),
    );
  }
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new TypeError(
      `createTestSystem() takes options by service, and "${unknown}" is none of ${names.join(', ')}`,
    );
  }
  const misplaced = names.find((name) => 'env' in modules[name]! || 'override' in modules[name]!);
  if (misplaced !== undefined) {
    throw new TypeError(
      `Give the options of "${misplaced}" in createTestSystem()'s second argument`,
    );
  }
}

/** The last first, since each puts back the `process.env` that it found. One failure stops no other. */
async function closeAll(parts: { close(): Promise<void> }[]): Promise<void> {
  const errors: unknown[] = [];
  for (const part of parts.toReversed()) await part.close().catch((it: unknown) => errors.push(it));
  if (errors.length > 0) throw errors[0];
}

/** Calls the gateway. It starts at the first call, so a test of messages alone does not need it. */
class GatewayClient {
  constructor(
    protected readonly services: TestService[],
    private readonly connect: () => Promise<TestClient>,
  ) {}

  /** Sends a query or a mutation that may span the services. Errors are returned, not thrown. */
  readonly graphql: TestClient['graphql'] = (...args) =>
    withCauses(this.services, async () => (await this.connect()).graphql(...args));

  /** `fetch` for the gateway's `/graphql`, as for a request with headers of its own. */
  readonly fetch: TestClient['fetch'] = async (path, init) =>
    (await this.connect()).fetch(path, init);
}

/** Running services, with one clock and their topics between them. */
export class TestSystem<Name extends string = string> extends GatewayClient {
  /** Each as `createTestApp` gives it. Its `drain` runs only its own jobs, and its `advance` all. */
  readonly apps: Record<Name, TestApp>;

  private readonly users = new TestUsers();
  private gateway: Promise<INestApplication> | undefined;

  constructor(
    services: TestService[],
    private readonly gatewayEnv: Variables,
  ) {
    super(services, () => this.clientWith({}));
    for (const { topics } of services) topics.readers = services.map((it) => it.topics);
    const apps = services.map((it) => [it.name, new TestApp(it, services, this.users)]);
    this.apps = Object.fromEntries(apps) as Record<Name, TestApp>;
  }

  /** Gives a message from outside to each service that consumes its topic. */
  readonly deliver: TestApp['deliver'] = async (topic, ...rest) => {
    for (const app of this.consumersOf(topic.name)) await app.deliver(topic, ...rest);
  };

  /** The same for bytes: a tombstone, a message of an older contract, or an invalid one. */
  readonly deliverRaw: TestApp['deliverRaw'] = async (topic, ...rest) => {
    for (const app of this.consumersOf(topic)) await app.deliverRaw(topic, ...rest);
  };

  /**
   * Runs jobs and carries messages until all services are quiet. Then it throws the errors of the
   * jobs that failed, each after its service's name.
   */
  drain(options: DrainOptions = {}): Promise<void> {
    return drain(this.services, options);
  }

  /** Moves the one clock on. At each time when something is due in any service, it drains them all. */
  async advance(time: Delay): Promise<void> {
    await advance(this.services, delayMillis(time));
  }

  /** Calls the gateway as a user who has just these scopes, or with `null` as one who has no token. */
  as(user: TestUser | null): Pick<TestClient, 'graphql' | 'fetch'> {
    const headers = this.users.headersOf(user);
    return new GatewayClient(this.services, () => this.clientWith(headers));
  }

  /** Stops the services, restores `process.env` and drops the databases. */
  async close(): Promise<void> {
    const gateway = await this.gateway?.catch(() => undefined);
    await closeAll(gateway ? [...this.services, gateway] : this.services);
  }

  private async clientWith(headers: Record<string, string>): Promise<TestClient> {
    const gateway = await (this.gateway ??= startTestGateway(
      this.services,
      this.users,
      this.gatewayEnv,
    ));
    return new TestClient(await gateway.getUrl(), headers);
  }

  private consumersOf(topic: Topic['name']): TestApp[] {
    const consumers = this.services.filter(({ topics }) => topics.consumes(topic));
    if (consumers.length === 0) throw new Error(`No service has a handler for topic "${topic}"`);
    return consumers.map(({ name }) => this.apps[name as Name]);
  }
}
