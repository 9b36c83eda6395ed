import { type ArgumentMetadata, type ValidationError, ValidationPipe } from '@nestjs/common';
import { PIPES_METADATA, ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { type ApplicationConfig, MetadataScanner, type ModulesContainer } from '@nestjs/core';
import { z } from 'zod';
import { PageArgs } from './pagination.js';
import { refusedFields } from './server/refusals.js';

interface Pipe {
  transform(value: unknown, argument: ArgumentMetadata): Promise<unknown>;
  exceptionFactory: (errors: ValidationError[]) => unknown;
}

type Arguments = Record<string, { pipes?: unknown[] }>;

const noting = new WeakSet<object>();

/** Makes the app's validation pipes fit for resolvers. */
export async function adaptValidation(
  config: ApplicationConfig,
  modules: ModulesContainer,
): Promise<void> {
  const pipes = [...config.getGlobalPipes(), ...pipesUnder(modules)].filter(
    (pipe) => pipe instanceof ValidationPipe,
  );
  for (const pipe of pipes) noteRefusedFields(pipe as unknown as Pipe);
  if (pipes.length === 0 && !('classValidatorMetadataStorage' in globalThis)) return;
  // `whitelist` strips every property that has no decorator of class-validator, which is optional.
  const { Allow } = await import('class-validator');
  for (const property of ['first', 'after']) Allow()(PageArgs.prototype, property);
}

/** Those that Nest has made of a class, and those that a decorator of a provider was given. */
function pipesUnder(modules: ModulesContainer): unknown[] {
  return [...modules.values()].flatMap(({ injectables, providers }) => [
    ...[...injectables.values()].map(({ instance }): unknown => instance),
    ...[...providers.values()].flatMap(({ metatype }) => (metatype ? pipesOf(metatype) : [])),
  ]);
}

function pipesOf(type: object): unknown[] {
  const { prototype } = type as { prototype?: Record<string, object> };
  const names = new MetadataScanner().getAllMethodNames(prototype ?? null);
  const parameters = names.flatMap((name) =>
    Object.values((Reflect.getMetadata(ROUTE_ARGS_METADATA, type, name) ?? {}) as Arguments),
  );
  return [
    ...[type, ...names.map((name) => prototype?.[name] as object)].flatMap(
      (target) => (Reflect.getMetadata(PIPES_METADATA, target) ?? []) as unknown[],
    ),
    ...parameters.flatMap(({ pipes = [] }) => pipes),
  ];
}

/** The pipe's exception holds only messages, and one that the user wrote need not name its field. */
function noteRefusedFields(pipe: Pipe): void {
  if (noting.has(pipe)) return;
  noting.add(pipe);
  const paths = new WeakMap<object, (string | number)[]>();
  const createException = pipe.exceptionFactory.bind(pipe);
  pipe.exceptionFactory = (errors) => {
    const note = (exception: unknown): unknown => {
      if (exception instanceof Object) paths.set(exception, firstPath(errors));
      return exception;
    };
    const made = createException(errors);
    return made instanceof Promise ? made.then(note) : note(made);
  };
  const transform = pipe.transform.bind(pipe);
  pipe.transform = async (value, argument) => {
    try {
      return await transform(value, argument);
    } catch (error) {
      const path = paths.get(error as object);
      const name = argument.data ? [argument.data] : [];
      if (path) refusedFields.set(error as object, z.core.toDotPath([...name, ...path]));
      throw error;
    }
  };
}

function firstPath([error]: ValidationError[]): (string | number)[] {
  if (!error?.property) return [];
  const step = /^\d+$/.test(error.property) ? Number(error.property) : error.property;
  return error.constraints ? [step] : [step, ...firstPath(error.children ?? [])];
}
