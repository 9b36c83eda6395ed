import type { DynamicModule, ForwardReference, Type } from '@nestjs/common';
import { Settings, SettingsError, type SettingsClass } from './define-settings.js';
import type { Environment } from './environment.js';

type Import = Type | DynamicModule | ForwardReference<() => Type> | Promise<DynamicModule>;

/** Throws one error for the mistakes in all of an app's settings. Nest would stop at the first. */
export async function checkSettings(root: Import, environment: Environment): Promise<void> {
  const problems = [...(await providersUnder(root))].filter(isSettingsClass).flatMap((Class) => {
    try {
      new Class(environment);
      return [];
    } catch (error) {
      if (error instanceof SettingsError) return error.problems;
      throw error;
    }
  });
  if (problems.length > 0) throw new SettingsError([...new Set(problems)]);
}

function isSettingsClass(provider: unknown): provider is SettingsClass<unknown> {
  return typeof provider === 'function' && provider.prototype instanceof Settings;
}

export async function providersUnder(root: Import): Promise<Set<unknown>> {
  const providers = new Set<unknown>();
  // A set visits what is added to it while it is being read, and visits it once.
  const modules = new Set<Import | undefined>([root]);
  for (const entry of modules) {
    const module = await entry;
    if (typeof module === 'function') {
      metadata<unknown>('providers', module).forEach((provider) => providers.add(provider));
      metadata<Import>('imports', module).forEach((imported) => modules.add(imported));
    } else if (module && 'forwardRef' in module) {
      modules.add(module.forwardRef());
    } else if (module) {
      module.providers?.forEach((provider) => providers.add(provider));
      [module.module, ...(module.imports ?? [])].forEach((imported) => modules.add(imported));
    }
  }
  return providers;
}

function metadata<T>(key: string, module: Type): T[] {
  return (Reflect.getMetadata(key, module) as T[] | undefined) ?? [];
}
