import type { INestApplication, Type } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { AppIdentity } from '../app/app-identity.js';
import { createApp } from '../app/create-app.js';
import { listen } from '../app/start-app.js';
import type { Variables } from '../settings/environment.js';
import { describeError } from '../util/errors.js';
import type { TestUsers } from './test-client.js';
import { DEFAULTS, overriding, type TestService } from './test-service.js';

/** Not in the `import()` itself, where a compiler or a bundler would need the package. */
const GATEWAY = '@app/gateway/testing';

interface Gateway {
  AppModule: Type;
  ServiceList: Type;
}

// Not GraphQL's own types, since an app need not have its packages.
interface SchemaHost {
  schema: {
    getQueryType(): { getFields(): { _service?: { resolve(): { sdl: string } } } } | undefined;
  };
}

/** The real gateway, over the schemas that these services have now. */
export async function startTestGateway(
  services: TestService[],
  users: TestUsers,
  env: Variables,
): Promise<INestApplication> {
  const all = services.map(({ app, url }) => {
    return { name: app.get(AppIdentity).name, urls: [url], paths: [], schema: schemaOf(app) };
  });
  if (!all.some(({ schema }) => schema)) {
    throw new Error('No service of this system imports SubgraphModule, so there is no API to ask');
  }
  const { AppModule, ServiceList } = await loadGateway();
  const app = await createApp(
    AppModule,
    // A busy machine, or a breakpoint in a resolver, should not fail a test.
    { ...DEFAULTS, SERVICE_TIMEOUT: '10m', ...env },
    {},
    overriding((module) => module.overrideProvider(ServiceList).useValue({ all })),
  );
  try {
    users.admitTo(app);
    await listen(app);
    return app;
  } catch (error) {
    await app.close();
    throw error;
  }
}

async function loadGateway(): Promise<Gateway> {
  try {
    await import('@nestjs/testing');
    return (await import(GATEWAY)) as Gateway;
  } catch (cause) {
    throw new Error(
      'A query across services needs the packages @app/gateway and @nestjs/testing, as a workspace ' +
        'has them, and a runner of ES modules such as Vitest. Without them, ask one service with ' +
        `system.apps.<name>.graphql(). ${describeError(cause)}`,
      { cause },
    );
  }
}

/** Not by a request, which the service's `contextOf` may refuse. */
function schemaOf(app: INestApplication): string | undefined {
  const host = [...app.get(ModulesContainer).values()]
    .flatMap(({ providers }) => [...providers.values()])
    .find(({ name }) => name === 'GraphQLSchemaHost')?.instance as SchemaHost | undefined;
  return host?.schema.getQueryType()?.getFields()._service?.resolve().sdl;
}
