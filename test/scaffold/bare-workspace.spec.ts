// An install takes minutes, so this workspace borrows the checkout's. test/package does a real one.
import { writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { expect, it, vi } from 'vitest';
import { $, generateShop, parent } from './shop.js';
import { SLOW } from './workspace.js';

vi.setConfig({ testTimeout: SLOW, hookTimeout: SLOW });

// With no lock file, no later command finds the borrowed folder out of date and installs over it.
const NPM = '#!/bin/sh\nln -s "$BORROWED" node_modules && rm package-lock.json\n';
await writeFile(join(parent, 'npm'), NPM, { mode: 0o755 });

generateShop({ PATH: parent + delimiter + process.env.PATH, BORROWED: resolve('node_modules') });

it('has generated code that the linter accepts', async () => {
  const lint = $({
    reject: false,
  })`node_modules/.bin/oxlint --type-aware --deny-warnings apps libs/contracts`;
  const { exitCode, all } = await lint;
  expect(exitCode, all).toBe(0);
});
