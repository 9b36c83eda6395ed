import type { Loader } from '../loaders/loader.js';
export declare const LOOKAHEAD: unique symbol;
export interface LookaheadPlan {
    key: string;
    loaders: Record<string, Loader<unknown>>;
}
export declare function Lookahead(key: string, loaders: LookaheadPlan['loaders']): MethodDecorator;
