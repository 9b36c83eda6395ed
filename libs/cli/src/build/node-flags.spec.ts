import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { NODE_FLAGS } from './node-flags.js';

test('the image runs Node as the local stack does', () => {
  const command = /^CMD (\["node".*"dist\/main.js"\])$/m.exec(
    readFileSync('docker/Dockerfile', 'utf8'),
  );
  expect(JSON.parse(command[1])).toEqual(['node', ...NODE_FLAGS, 'dist/main.js']);
});
