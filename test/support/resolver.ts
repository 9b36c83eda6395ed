import dns from 'node:dns';
import { isIP } from 'node:net';
import { callbackify } from 'node:util';
import { vi } from 'vitest';

/**
 * Takes the place of the system's resolver until the test ends. A name's entry is its addresses, or
 * the code with which looking it up fails.
 */
export function useResolver(names: Record<string, string[] | 'ENOTFOUND' | 'EAI_AGAIN'>) {
  const lookUp = async (name: string, _options: unknown) => {
    const entry = isIP(name) ? [name] : (names[name] ?? 'ENOTFOUND');
    if (typeof entry === 'string') throw Object.assign(new Error(entry), { code: entry });
    return entry.map((address) => ({ address, family: isIP(address) }));
  };
  vi.spyOn(dns.promises, 'lookup').mockImplementation(lookUp as any);
  vi.spyOn(dns, 'lookup').mockImplementation(((name, options, done = options) =>
    callbackify(lookUp)(name, options, (error, all) =>
      error || options.all ? done(error, all) : done(null, all[0]!.address, all[0]!.family),
    )) as any);
  return names;
}
