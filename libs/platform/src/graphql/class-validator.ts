import { createRequire } from 'node:module';
import { type ArgumentMetadata, type ValidationError, ValidationPipe } from '@nestjs/common';
import type { ApplicationConfig } from '@nestjs/core';
import { z } from 'zod';
import { PageArgs } from './pagination.js';
import { refusedFields } from './server/refusals.js';

/** `whitelist` strips every property that has no decorator of class-validator, which is optional. */
export function allowPageArgs(config: ApplicationConfig): void {
  const inUse =
    'classValidatorMetadataStorage' in globalThis ||
    config.getGlobalPipes().some((pipe) => pipe instanceof ValidationPipe);
  if (!inUse) return;
  const load = createRequire(import.meta.url);
  const { Allow } = load('class-validator') as { Allow: () => PropertyDecorator };
  for (const property of ['first', 'after']) Allow()(PageArgs.prototype, property);
}

interface Pipe {
  transform(this: Pipe, value: unknown, argument: ArgumentMetadata): Promise<unknown>;
  exceptionFactory: (errors: ValidationError[]) => unknown;
}

const noting = new WeakSet<object>();

/**
 * ValidationPipe's exception holds only messages, and one that the user wrote need not name its
 * field. The pipes are the user's own objects, so the field is noted through their prototype.
 */
export function noteRefusedFields(): void {
  const prototype = ValidationPipe.prototype as unknown as Pipe;
  if (noting.has(prototype)) return;
  noting.add(prototype);
  const paths = new WeakMap<object, (string | number)[]>();
  // oxlint-disable-next-line typescript/unbound-method -- it is called with its `this` below
  const { transform } = prototype;
  prototype.transform = async function (value, argument) {
    if (!noting.has(this)) {
      noting.add(this);
      const createException = this.exceptionFactory.bind(this);
      this.exceptionFactory = async (errors) => {
        const exception = await createException(errors);
        if (exception instanceof Object) paths.set(exception, firstPath(errors));
        return exception;
      };
    }
    try {
      return await transform.call(this, value, argument);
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
