// `autoLoadEntities` takes the entities of each `TypeOrmModule.forFeature` in the process, so a
// service would get the tables of the others in its test, or two entities for one table.
import { AsyncLocalStorage } from 'node:async_hooks';
import { TypeOrmModule } from '@nestjs/typeorm';
import type { DynamicModule } from '@nestjs/common';
import { DataSource, type DataSourceOptions } from 'typeorm';
import type { AppModule } from '../app/create-app.js';
import { providersUnder } from '../settings/check-settings.js';

type Factory = (options: DataSourceOptions) => DataSource | Promise<DataSource>;

interface CoreModule {
  createDataSourceFactory(options: DataSourceOptions, factory?: Factory): Promise<DataSource>;
}

const unwanted = new AsyncLocalStorage<Set<unknown>>();
let isInstalled = false;

/** Runs `boot`, in which `module` loads no entity that only others among `all` have asked for. */
export async function withOwnEntities<T>(
  module: AppModule,
  all: AppModule[],
  boot: () => Promise<T>,
): Promise<T> {
  if (!isInstalled) install();
  const own = await featuresOf(module);
  const everyones = (await Promise.all(all.map(featuresOf))).flat();
  return unwanted.run(new Set(everyones.filter((it) => !own.includes(it))), boot);
}

async function featuresOf(module: AppModule): Promise<unknown[]> {
  const providers = [...(await providersUnder(module))] as {
    targetEntitySchema?: { target: unknown };
  }[];
  return providers.flatMap((it) => it?.targetEntitySchema?.target ?? []);
}

function install(): void {
  isInstalled = true;
  // The package does not export it.
  const { imports: [imported] = [] } = TypeOrmModule.forRoot({ name: 'waybill-test-kit' });
  const core = (imported as DynamicModule).module as unknown as CoreModule;
  const create = core.createDataSourceFactory.bind(core);
  core.createDataSourceFactory = (options, factory) => {
    const others = unwanted.getStore();
    if (!others?.size) return create(options, factory);
    const listed = Object.values(options.entities ?? []);
    return create(options, (loaded) => {
      const entities = Object.values(loaded.entities ?? []).filter(
        (it) => listed.includes(it) || !others.has(it),
      );
      const own = { ...loaded, entities };
      return factory ? factory(own) : new DataSource(own);
    });
  };
}
