// The files under test/e2e take turns on one stack, and mostly wait. As one file to the runner, they
// do so beside the other system tests. Their own project would begin only when those have ended.
import { readdirSync } from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { setup } from '../support/e2e-setup.js';

const FILES = [
  'console-outages',
  'console',
  'freight',
  'traces',
  'subscription',
  'playground',
  'command',
  'freight-simulator',
];

afterAll(await setup());

test('no file under test/e2e is left out', () => {
  const specs = readdirSync('test/e2e', { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('.spec.ts'),
  );
  expect(FILES.map((name) => `${name}.spec.ts`).sort()).toEqual(specs.sort());
});

for (const name of FILES) {
  describe(name, async () => {
    await import(`../e2e/${name}.spec.ts`);
  });
}
