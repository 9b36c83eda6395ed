// Usage: print-schema.ts APP_MODULE OUTPUT_FILE. It writes no file for an app with no GraphQL.
// Nest keeps GraphQL types in globals, so each app is read in a process of its own.
import { Environment } from '@app/platform/settings';
import { Module, type Type } from '@nestjs/common';
import { MetadataScanner, ModulesContainer, NestFactory } from '@nestjs/core';
import {
  type GqlModuleOptions,
  GRAPHQL_MODULE_OPTIONS,
  GraphQLFederationFactory,
  GraphQLModule,
  RESOLVER_NAME_METADATA,
} from '@nestjs/graphql';
import { importFile } from '../workspace/files.js';

const [appModule = '', path] = process.argv.slice(2);
const { AppModule } = await importFile<{ AppModule: Type }>(appModule);

@Module({
  imports: [AppModule],
  providers: [{ provide: Environment, useValue: new Environment({}) }],
  exports: [Environment],
})
class PreviewModule {}

// A preview builds GraphQLModule and no other provider, so it needs no setting and no server.
const app = await NestFactory.createApplicationContext(
  { module: PreviewModule, global: true },
  { preview: true, logger: false, abortOnError: false },
);
const modules = [...app.get(ModulesContainer).values()];
if (modules.some(({ metatype }) => metatype === GraphQLModule)) {
  const options = app.get<GqlModuleOptions & { autoSchemaFile: object }>(GRAPHQL_MODULE_OPTIONS);
  await app
    .get(GraphQLFederationFactory)
    .generateSchema({ ...options, autoSchemaFile: { ...options.autoSchemaFile, path } });
} else {
  const resolver = modules
    .flatMap(({ providers }) => [...providers.values()])
    .find(({ metatype }) => isResolver(metatype?.prototype as Record<string, object> | undefined));
  if (resolver) {
    console.error(
      `${String(resolver.name)} is a resolver, but nothing serves it. In ${appModule}, add ` +
        'SubgraphModule.forRoot(), from @app/platform/graphql, to the imports.',
    );
    process.exitCode = 1;
  }
}

function isResolver(prototype: Record<string, object> = {}): boolean {
  return new MetadataScanner()
    .getAllMethodNames(prototype)
    .some((name) => Reflect.hasMetadata(RESOLVER_NAME_METADATA, prototype[name] as object));
}
