// What can be checked against each release with no server: types, settings and commands.
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CHECKSUMS, checksumsOf, filesUnder, readText, releases } from './support/releases.js';
import { typeBreaks } from './surface/compare-types.js';
import { broken, commandFacts, recordedFacts, settingFacts } from './surface/facts.js';
import { compile, entryPoints, errorsIn, LIBRARY, unusedExports } from './surface/typescript.js';

const root = resolve('.');
const HANDLER_TYPES = resolve('test/compat/handler-types.ts');
const scripts = resolve('test/compat/surface');

test('the first release is on record', () => {
  expect(releases().map(({ name }) => name)).toContain('aa59faf');
});

describe.each(releases())('release $name', ({ folder }) => {
  const files = filesUnder(join(folder, 'program')).map((file) => join(folder, 'program', file));
  const released = entryPoints(join(folder, 'types'));
  const today = entryPoints(resolve(LIBRARY));
  let program;
  const compiled = () =>
    (program ??= compile(root, [...files, HANDLER_TYPES, ...released.values(), ...today.values()]));

  test('its fixtures are as they were recorded', () => {
    expect(checksumsOf(folder)).toBe(readText(folder, CHECKSUMS));
  });

  test('its program uses every export that it had', () => {
    expect([...released.keys()]).toEqual(expect.arrayContaining(['graphql/server', 'ops/api']));
    expect(unusedExports(compiled(), released, files)).toEqual([]);
  });

  test('its program passes a strict type check', () => {
    expect(errorsIn(compiled(), files)).toEqual([]);
  });

  test("beside it, today's decorators fit the right methods and no others", () => {
    expect(errorsIn(compiled(), [HANDLER_TYPES])).toEqual([]);
  });

  test('no type of it is gone or narrower', () => {
    expect(typeBreaks(compiled(), released, today)).toEqual([]);
  });

  test('its settings take the values that they took', async () => {
    const recorded = recordedFacts(folder, 'setting');
    expect(broken(recorded, await settingFacts(root, scripts, recorded))).toEqual([]);
  });

  test('its commands take the arguments and flags that they took', async () => {
    const recorded = recordedFacts(folder, 'command', 'flag');
    expect(broken(recorded, await commandFacts(root, scripts))).toEqual([]);
  });
});
