import { Module, type Type } from '@nestjs/common';
import { MetadataScanner, ModulesContainer, NestFactory } from '@nestjs/core';
import { PATTERN_EXTRAS_METADATA, PATTERN_METADATA } from '@nestjs/microservices/constants.js';
import { APP_OPTIONS, type AppBaseOptions } from '../../app/app-base.module.js';
import type { JobDefinition } from '../../jobs/define-job.js';
import type { Subscription } from '../../kafka/inbox/subscription.js';
import { consumerGroupOf } from '../../kafka/names.js';
import { PUBLISHED_TOPICS } from '../../kafka/outbox/outbox.js';
import type { Source, StepBinding } from '../../process/decorators.js';
import type { ProcessDefinition } from '../../process/define-process.js';
import { Environment } from '../../settings/environment.js';
import type { Topic } from '../../topic/define-topic.js';

/** What a service publishes, consumes and runs. Names are without `KAFKA_PREFIX`. */
export interface ServiceOutline {
  /** Unknown if a factory gives the options. */
  name?: string;
  /** What Kafka and Postgres know it by, which is its name unless it has been renamed. */
  id?: string;
  /** The topics that it lists in `publishes`. */
  publishes: Topic[];
  /** A stock `@EventPattern` has a name and no contract. */
  consumes: { name: string; topic?: Topic; group: string }[];
  /** The job types that it has a handler for. */
  jobs: JobDefinition[];
  /** The processes that it has steps for, and the topics and jobs that those steps take. */
  processes: { definition: ProcessDefinition; sources: Source[] }[];
}

interface Handled {
  pattern: string;
  topic?: Topic;
  subscription?: Subscription;
  /** The options of a stock `@EventPattern`. */
  inbox?: Pick<Subscription, 'consumerGroup'>;
  definition?: JobDefinition;
  step?: StepBinding;
}

@Module({
  providers: [{ provide: Environment, useValue: new Environment({}) }],
  exports: [Environment],
})
class PreviewModule {}

/**
 * Reads a service's root module without starting it, so it needs no setting and no server.
 *
 * @example
 * const { publishes, consumes, jobs } = await outlineService(AppModule);
 */
export async function outlineService(root: Type): Promise<ServiceOutline> {
  // Not an application context, which would build a GraphQL schema from the types of every app loaded.
  const app = await NestFactory.create(
    { module: PreviewModule, imports: [root], global: true },
    { preview: true, logger: false, abortOnError: false },
  );
  const modules = [...app.get(ModulesContainer).values()];
  const providers = new Map(modules.flatMap((module) => [...module.providers]));
  // A preview calls no factory.
  const options = providers.get(APP_OPTIONS)?.instance as AppBaseOptions | undefined;
  const id = options?.id ?? options?.name;
  const handled = modules
    .flatMap(({ controllers }) => [...controllers.values()])
    .flatMap(({ metatype }) => handledBy(metatype?.prototype as Record<string, object>));
  // The steps of processes share a topic's one consumer with its plain handler.
  const consumes = new Map<string, { name: string; topic?: Topic; consumerGroup?: string }>();
  for (const { pattern, topic, inbox, subscription = inbox, definition } of handled) {
    const name = topic?.name ?? pattern;
    const consumerGroup = subscription?.consumerGroup ?? consumes.get(name)?.consumerGroup;
    if (!definition) consumes.set(name, { name, topic, consumerGroup });
  }
  return {
    name: options?.name,
    id,
    publishes: (providers.get(PUBLISHED_TOPICS)?.instance ?? []) as Topic[],
    consumes: [...consumes.values()].map(({ name, topic, consumerGroup }) => ({
      name,
      topic,
      group: consumerGroupOf({}, { id: id ?? '' }, { name, consumerGroup }),
    })),
    jobs: [...new Set(handled.flatMap(({ definition }) => definition ?? []))],
    processes: processesOf(handled.flatMap(({ step }) => step ?? [])),
  };
}

function processesOf(steps: StepBinding[]): ServiceOutline['processes'] {
  return [...new Set(steps.map(({ process }) => process))].map((definition) => {
    const own = steps.filter(({ process }) => process === definition);
    return {
      definition,
      sources: [...new Set(own.flatMap((it) => ('source' in it ? it.source : [])))],
    };
  });
}

function handledBy(controller: Record<string, object>): Handled[] {
  return new MetadataScanner().getAllMethodNames(controller).flatMap((name) => {
    const read = (key: string): unknown => Reflect.getMetadata(key, controller[name] as object);
    const patterns = (read(PATTERN_METADATA) ?? []) as string[];
    return patterns.map((pattern) => ({ ...(read(PATTERN_EXTRAS_METADATA) as object), pattern }));
  });
}
