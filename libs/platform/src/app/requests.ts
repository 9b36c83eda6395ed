import type { EventEmitter } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import { Inject, Injectable, Optional } from '@nestjs/common';
import { ApplicationConfig } from '@nestjs/core';
import type { NextFunction, Request, Response } from 'express';
import { Authenticator } from '../auth/authenticator.js';
import { type Caller, NOBODY } from '../auth/caller.js';
import { callerIfAny, sourceOf } from '../auth/callers.js';
import { execution, type Execution } from '../execution/execution.js';
import { CORRELATION_ID, withContext } from '../observability/context.js';
import { clientHeaders, correlationIdOf } from './caller-headers.js';
import { CONTEXT_OF, type ContextOf, valuesOf } from './context-of.js';

interface State {
  /** What the events of the request and its response run in. */
  current: Execution;
  hasEntered?: boolean;
  /** What `contextOf` threw. It waits until the caller is let in, and the route is the app's own. */
  failure?: { error: unknown };
}

/** Runs each request in a context of its own: its correlation id, and what `contextOf` adds. */
@Injectable()
export class Requests {
  private readonly states = new WeakMap<object, State>();

  constructor(
    private readonly config: ApplicationConfig,
    @Inject(CONTEXT_OF) private readonly contextOf: ContextOf | null,
    @Optional() private readonly authenticator?: Authenticator,
  ) {}

  /** The first middleware. It answers with the correlation id. */
  readonly begin = (request: Request, response: Response, next: NextFunction): void => {
    const state = { current: executionOf(request.headers) };
    const id = state.current.context?.[CORRELATION_ID] as string;
    response.setHeader(CORRELATION_ID, (request.headers[CORRELATION_ID] = id));
    this.states.set(request, state);
    emitWithin(request, state);
    emitWithin(response, state);
    execution.run(state.current, next);
  };

  /** The last middleware, so that the app's own has had its say about the headers. */
  readonly enter = (request: Request, response: Response, next: NextFunction): unknown => {
    const state = this.states.get(request);
    // It is mounted twice, and a request that no controller takes may pass both.
    if (!state || state.hasEntered) return next();
    state.hasEntered = true;
    // Middleware that calls `next` from a shared connection, as session stores do, has lost it.
    adopt(state);
    if (!this.contextOf) return execution.run(state.current, next);
    return this.applyTo(request, response, state).then(() => execution.run(state.current, next));
  };

  /** Call it before Nest registers the routes. */
  guardRoutes(): void {
    if (!this.contextOf) return;
    this.config.getGlobalGuards().push({
      canActivate: (context) => {
        if (['http', 'graphql'].includes(context.getType())) this.check(sourceOf(context));
        return true;
      },
    });
  }

  /** Throws what `contextOf` threw for this request, if it did. */
  check(request: object): void {
    const failure = this.states.get(request)?.failure;
    if (failure) throw failure.error;
  }

  /** What one GraphQL operation on a socket is to run in. `headers` are those of the upgrade. */
  ofOperation(headers: IncomingHttpHeaders, caller: Caller): Promise<Execution> {
    return this.extend(executionOf(headers), caller, clientHeaders(headers));
  }

  private async applyTo(request: Request, response: Response, state: State): Promise<void> {
    const isGraphql = /^\/graphql(\?|$)/.test(request.originalUrl);
    const headers = isGraphql ? clientHeaders(request.headers) : request.headers;
    try {
      const caller = this.authenticator && (await callerIfAny(request, this.authenticator));
      state.current = await this.extend(state.current, caller ?? NOBODY, headers);
      response.setHeader(CORRELATION_ID, state.current.context?.[CORRELATION_ID] as string);
    } catch (error) {
      state.failure = { error };
    }
  }

  private async extend(
    base: Execution,
    caller: Caller,
    headers: IncomingHttpHeaders,
  ): Promise<Execution> {
    const { contextOf } = this;
    if (!contextOf) return base;
    return execution.run(base, async () => {
      const values = await valuesOf(contextOf, { caller, headers });
      return withContext(values, () => execution.getStore() as Execution);
    });
  }
}

function executionOf(headers: IncomingHttpHeaders): Execution {
  const context = Object.freeze({ [CORRELATION_ID]: correlationIdOf(headers) });
  return { request: Symbol('request'), context };
}

/** Takes the running execution for the request's, with what `withContext` has changed, if it is. */
function adopt(state: State): void {
  const running = execution.getStore();
  if (!running || running.request !== state.current.request) return;
  // What middleware writes when the response ends, such as an audit log, must not spend a key.
  state.current = running.stamp ? { ...running, stamp: undefined } : running;
}

/**
 * Node calls a stream's listeners from the socket, with no context, and so too all that follows
 * middleware which calls `next` from one. Events get the context in which a listener was last added,
 * so that what `withContext` has replaced does not come back.
 */
function emitWithin(stream: EventEmitter, state: State): void {
  stream.on('newListener', () => adopt(state));
  const emit = stream.emit.bind(stream);
  stream.emit = (event: string | symbol, ...args: unknown[]): boolean =>
    event === 'newListener'
      ? emit(event, ...args)
      : execution.run(state.current, emit, event, ...args);
}
