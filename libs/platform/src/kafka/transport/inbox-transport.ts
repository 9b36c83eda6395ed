import type { INestApplication } from '@nestjs/common';
import { ApplicationConfig, MetadataScanner, ModulesContainer } from '@nestjs/core';
import { Server, type CustomTransportStrategy, type MessageHandler } from '@nestjs/microservices';
import { PATTERN_EXTRAS_METADATA, PATTERN_METADATA } from '@nestjs/microservices/constants.js';
import type { Binding, Invoke } from '../../jobs/decorators.js';
import type { Handlers } from '../../jobs/handlers.js';
import type { Inbox } from '../inbox/inbox.js';
import type { Subscription } from '../inbox/subscription.js';
import { catchFailures, type ShowFailure } from './failures.js';
import { invokerOf } from './invoke-handler.js';
import { checkTransport, transportsOf } from './other-transports.js';
import { stockHandler, type StockOptions } from './stock-handler.js';

/** Takes the methods that are steps of processes. */
export interface StepRegistry {
  add(step: unknown, method: string, invoke: Invoke): void;
  /** Called once every handler is known. */
  connect(): void;
}

interface Extras {
  step?: unknown;
  binding?: Binding;
  subscription?: Subscription;
  inbox?: StockOptions;
}

/** The @nestjs/microservices transport. It hands controllers' methods to the executor. */
export class InboxTransport extends Server implements CustomTransportStrategy {
  /** For each of its handlers, by the extras that Nest passes along with it. */
  private readonly filters = new Map<unknown, ShowFailure>();
  private isAlone = true;

  constructor(
    private readonly handlers: Handlers,
    private readonly inbox: Inbox,
    private readonly steps: StepRegistry,
  ) {
    super();
  }

  /** Takes the app's handlers. Those of Nest's own decorators are left to another transport, if it has one. */
  connect(app: INestApplication, inheritAppConfig = false): void {
    const modules = app.get(ModulesContainer);
    this.isAlone = app.getMicroservices().length === 0;
    transportsOf(modules).forEach(checkTransport);
    const globalFilters = inheritAppConfig ? app.get(ApplicationConfig).getGlobalFilters() : [];
    for (const { extras, ...handler } of handlersOf(modules)) {
      if (this.takes(extras)) this.filters.set(extras, catchFailures(app, handler, globalFilters));
    }
    app.connectMicroservice({ strategy: this }, { inheritAppConfig });
    for (const [pattern, handler] of this.messageHandlers) this.register(pattern, handler);
    this.steps.connect();
  }

  override addHandler(...args: Parameters<Server['addHandler']>): void {
    const [, , , extras] = args;
    if (this.takes(extras)) super.addHandler(...args);
  }

  /** The workers start and stop in Nest's hooks, whether or not the app starts its microservices. */
  listen(callback: () => void): void {
    callback();
  }

  close(): void {}

  on(): never {
    throw new Error('This transport has no events. Its state is at /health/ready and /metrics.');
  }

  unwrap(): never {
    throw new Error('This transport has no client to unwrap');
  }

  private takes(extras: Extras = {}): boolean {
    return this.isAlone || Boolean(extras.binding ?? extras.inbox);
  }

  private register(pattern: string, method: MessageHandler): void {
    if (!method.isEventHandler) {
      throw new Error(
        `"${pattern}" has a @MessagePattern, but a job sends no reply. Use @OnMessage, or connect its own transport before the app starts.`,
      );
    }
    if (method.next) {
      const names = [method, method.next as MessageHandler].map(
        (it) => (it.extras as Extras).binding?.method ?? 'an @EventPattern',
      );
      throw new Error(
        `"${pattern}" has two handlers, ${names.join(' and ')}. Have one of them enqueue a job.`,
      );
    }
    const { binding, subscription: subscribed, inbox, step } = method.extras as Extras;
    const invoke = invokerOf(method, this.filters.get(method.extras) as ShowFailure);
    if (step && binding) return this.steps.add(step, binding.method, invoke);
    const { handler, subscription } = binding
      ? { handler: binding.toHandler(invoke), subscription: subscribed }
      : stockHandler(pattern, invoke, inbox);
    this.handlers.add(handler);
    if (subscription) this.inbox.subscribe(subscription, handler);
  }
}

function* handlersOf(
  modules: ModulesContainer,
): Generator<{ pattern: string; type: object; method: object; extras: Extras }> {
  for (const { controllers } of modules.values()) {
    for (const { instance, metatype } of controllers.values()) {
      const prototype = Object.getPrototypeOf(instance) as Record<string, object>;
      for (const name of new MetadataScanner().getAllMethodNames(prototype)) {
        const read = (key: string): unknown => Reflect.getMetadata(key, prototype[name] as object);
        const [pattern] = (read(PATTERN_METADATA) ?? []) as string[];
        if (pattern === undefined) continue;
        const method = Reflect.get(instance, name) as object;
        const extras = read(PATTERN_EXTRAS_METADATA) as Extras;
        yield { pattern, type: metatype as object, method, extras };
      }
    }
  }
}
