import { SetMetadata } from '@nestjs/common';
import type { Loader } from '../loaders/loader.js';

export const LOOKAHEAD = Symbol('lookahead');

export interface LookaheadPlan {
  key: string;
  loaders: Record<string, Loader<unknown>>;
}

/**
 * Starts loaders beside this resolver instead of after it. For a query, field or reference resolver.
 * Statements that run together each take a connection from the pool.
 *
 * @param key The argument that holds the loaders' key or, if there is none, the parent's property.
 * @param loaders By path below this field, such as `'chapters.notes'`. Each starts only if its path
 * is selected, and is given that field's arguments.
 *
 * @example
 * Lookahead('id', { chapters: chaptersOfBook, 'chapters.notes': notesOfBook })
 */
export function Lookahead(key: string, loaders: LookaheadPlan['loaders']): MethodDecorator {
  return SetMetadata(LOOKAHEAD, { key, loaders });
}
