import { Server, type CustomTransportStrategy, type MessageHandler } from '@nestjs/microservices';
import type { Binding, Invoke } from '../../jobs/decorators.js';
import type { Handlers } from '../../jobs/handlers.js';
import type { Inbox } from '../inbox/inbox.js';
import type { Subscription } from '../inbox/subscription.js';
import { invokerOf } from './invoke-handler.js';
import { stockHandler, type StockOptions } from './stock-handler.js';

export interface Lifecycle {
  start(): void;
  stop(): Promise<void>;
}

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
  override propagatesEventHandlerErrors = true;

  constructor(
    private readonly handlers: Handlers,
    private readonly inbox: Inbox,
    private readonly steps: StepRegistry,
    private readonly workers: Lifecycle,
  ) {
    super();
  }

  listen(callback: (error?: unknown) => void): void {
    try {
      for (const [pattern, handler] of this.messageHandlers) this.register(pattern, handler);
      this.steps.connect();
      this.workers.start();
      callback();
    } catch (error) {
      callback(error);
    }
  }

  close(): Promise<void> {
    return this.workers.stop();
  }

  on(): never {
    throw new Error('This transport has no events. Its state is at /health/ready and /metrics.');
  }

  unwrap(): never {
    throw new Error('This transport has no client to unwrap');
  }

  private register(pattern: string, method: MessageHandler): void {
    if (!method.isEventHandler) {
      throw new Error(
        `"${pattern}" has a @MessagePattern, but a job sends no reply. Use @OnMessage.`,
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
    const invoke = invokerOf(method);
    if (step && binding) return this.steps.add(step, binding.method, invoke);
    const { handler, subscription } = binding
      ? { handler: binding.toHandler(invoke), subscription: subscribed }
      : stockHandler(pattern, invoke, inbox);
    this.handlers.add(handler);
    if (subscription) this.inbox.subscribe(subscription, handler);
  }
}
