import type { FactoryProvider } from '@nestjs/common';

/** A Nest provider but for its token. Tools can read a value with no boot, which a factory needs. */
export type Provided<T> = { useValue: T } | Pick<FactoryProvider<T>, 'inject' | 'useFactory'>;

/** Provides a part of what `source` provides, in the same way. */
export function partOf<T, Part>(source: Provided<T>, pick: (whole: T) => Part): Provided<Part> {
  if ('useValue' in source) return { useValue: pick(source.useValue) };
  const useFactory = async (...injected: unknown[]): Promise<Part> =>
    pick(await source.useFactory(...injected));
  return { ...source, useFactory };
}
