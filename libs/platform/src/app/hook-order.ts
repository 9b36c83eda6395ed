import type { Type } from '@nestjs/common';
import type { ModulesContainer } from '@nestjs/core';

/**
 * Nest orders modules by their distance from the root. It starts the farthest first, stops them
 * last and mounts their middleware last. A library cannot choose where it is imported, so a module
 * whose turn matters calls this from its constructor.
 */
export function placeModule(
  modules: ModulesContainer,
  type: Type,
  place: 'before the root' | 'beyond all others',
): void {
  // Not MAX_VALUE, by which Nest knows a global module, whose middleware comes first.
  const distance = place === 'before the root' ? -1 : Number.MAX_SAFE_INTEGER;
  for (const module of modules.values()) if (module.metatype === type) module.distance = distance;
}
