// An install takes minutes, so this workspace unpacks its tarballs and borrows the rest from the
// checkout. test/package does a real one.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { expect, it, vi } from 'vitest';
import { $, generateShop, parent, read, root, waybill } from './shop.js';
import { shell, SLOW } from './workspace.js';

vi.setConfig({ testTimeout: SLOW, hookTimeout: SLOW });

const NPM = `#!/bin/sh
set -e
mkdir -p node_modules/.bin
ln -s "$BORROWED"/* node_modules && ln -s "$BORROWED"/.bin/* node_modules/.bin
rm node_modules/@app
for name in platform gateway cli; do
  mkdir -p node_modules/@app/$name
  tar -xzf vendor/app-$name-*.tgz -C node_modules/@app/$name --strip-components 1
done
ln -sf ../@app/cli/bin/waybill.js node_modules/.bin/waybill
`;
await writeFile(join(parent, 'npm'), NPM, { mode: 0o755 });

generateShop({ PATH: parent + delimiter + process.env.PATH, BORROWED: resolve('node_modules') });

it('has generated code that the linter accepts', async () => {
  const lint = $({
    reject: false,
  })`node_modules/.bin/oxlint --type-aware --deny-warnings apps libs/contracts`;
  const { exitCode, all } = await lint;
  expect(exitCode, all).toBe(0);
});

it('is warned of a root field that cannot be null', async () => {
  const path = 'apps/orders/src/orders.resolver.ts';
  const resolver = await read(path);
  await writeFile(join(root, path), resolver.replace(/(Connection, \{\s+)nullable: true,/, '$1'));
  await waybill('schema');

  expect(await waybill('schema --check')).toMatch(/cannot be null.*\n  Query.ordersItems\n\S/);
});

it('has the shared lint rules', async () => {
  await writeFile(
    join(root, 'apps/orders/src/careless.ts'),
    "import 'kafkajs'; export const a: any = 1; debugger;",
  );
  const { all } = await $({ reject: false })`node_modules/.bin/oxlint apps/orders`;
  expect(all).toMatch(/no-restricted-imports/);
  expect(all).toMatch(/no-explicit-any/);
  expect(all).toMatch(/no-debugger/);
});

it('leaves nothing behind when the install fails', async () => {
  const $ = shell(parent, { PATH: '' })({ reject: false });

  const { exitCode, stderr } = await $`${process.execPath} package/tools/bin/waybill.mjs new other`;

  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/"npm install.*nothing was created/);
  expect(existsSync(join(parent, 'other'))).toBe(false);
});
