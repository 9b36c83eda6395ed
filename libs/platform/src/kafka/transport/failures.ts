import type { ArgumentsHost, ExceptionFilter, INestApplication, Type } from '@nestjs/common';
import { EXCEPTION_FILTERS_METADATA, FILTER_CATCH_EXCEPTIONS } from '@nestjs/common/constants.js';
import { ContextIdFactory } from '@nestjs/core';
import type { NextFunction } from 'express';
import { EMPTY, isObservable, lastValueFrom } from 'rxjs';

type Filter = ExceptionFilter | Type<ExceptionFilter>;

export interface Failure {
  error: unknown;
  host: ArgumentsHost;
}

export type ShowFailure = (failure: Failure) => Promise<void>;

/** What handlers threw, by the context of their call. */
export const failures = new WeakMap<object, Failure>();

/*
 * Nest gives a transport only what a filter makes of an error: a reply, or "Internal server error".
 * A job must fail with the real one, whatever a filter does. So this filter is the first of every
 * handler, and the app's own is shown the error afterwards. An interceptor would miss what a guard
 * throws, and would wrap every call in observables, which costs more than the rest of a simple job.
 */
const noteFailure: ExceptionFilter = {
  catch(error: unknown, host) {
    // The method is a route too.
    if (host.getType() === 'http') return host.switchToHttp().getNext<NextFunction>()(error);
    failures.set(host.getArgByIndex<object>(1), { error, host });
    return EMPTY;
  },
};

/** Call it before Nest binds the method. What it returns calls the filter that Nest would have. */
export function catchFailures(
  app: INestApplication,
  { pattern, type, method }: { pattern: string; type: object; method: object },
  globalFilters: Filter[],
): ShowFailure {
  const own = filtersOf(method).filter((it) => it !== noteFailure);
  // Nest tries filters from the last.
  Reflect.defineMetadata(EXCEPTION_FILTERS_METADATA, [...own, noteFailure], method);
  const filters = [...globalFilters, ...filtersOf(type), ...own];

  const instanceOf = (
    Class: Type<ExceptionFilter>,
    host: ArgumentsHost,
  ): Promise<ExceptionFilter> => {
    const id = ContextIdFactory.create();
    const [data, context] = host.getArgs<unknown[]>();
    app.registerRequestByContextId({ pattern, data, context }, id);
    return app.resolve(Class, id);
  };
  return async ({ error, host }) => {
    const found = filters.findLast((it) => catches(it, error));
    const filter = typeof found === 'function' ? await instanceOf(found, host) : found;
    const result: unknown = await filter?.catch(error, host);
    if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
  };
}

function filtersOf(target: object): Filter[] {
  return (Reflect.getMetadata(EXCEPTION_FILTERS_METADATA, target) ?? []) as Filter[];
}

function catches(filter: Filter, error: unknown): boolean {
  const Class = typeof filter === 'function' ? filter : filter.constructor;
  const types = (Reflect.getMetadata(FILTER_CATCH_EXCEPTIONS, Class) ?? []) as Type[];
  return types.length === 0 || types.some((type) => error instanceof type);
}
