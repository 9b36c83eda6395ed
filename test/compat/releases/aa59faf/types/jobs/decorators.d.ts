import type { JobDefinition, Tick } from './define-job.js';
import type { Handler } from './handlers.js';
import { type Policy } from './policy.js';
export type Invoke = (payload: unknown, context: object) => Promise<void>;
export interface Binding {
    method: string;
    toHandler(invoke: Invoke): Handler;
}
export type HandlerDecorator<Payload> = <Method extends (payload: Payload, ...rest: never[]) => unknown>(target: object, key: string | symbol, descriptor: TypedPropertyDescriptor<Method>) => void;
export interface BindingOptions {
    type: string;
    queue: string;
    policy: Policy;
    batched: boolean;
    decode: (payload: string) => unknown;
    recurring?: JobDefinition<Tick>;
}
export declare function boundMethods(Class: object): (string | symbol)[];
export declare function OnJob<T>(definition: JobDefinition<T>): HandlerDecorator<T>;
export declare function OnJobBatch<T>(definition: JobDefinition<T>): HandlerDecorator<T[]>;
export declare function bind<Payload>(pattern: string, options: BindingOptions, extras?: object): HandlerDecorator<Payload>;
