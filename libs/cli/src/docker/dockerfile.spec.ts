import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { NODE_FLAGS } from '../build/node-flags.js';

describe.each(['docker/Dockerfile', 'tools/new/files/docker/Dockerfile.template'])('%s', (path) => {
  const text = readFileSync(path, 'utf8');

  it("takes the checkout's files in one place only, and makes them readable whatever its umask", () => {
    expect(text.match(/^(COPY|ADD) (?!--from).*\n.*/gm)).toEqual(['COPY . .\nRUN chmod -R a+rX .']);
  });

  it('runs Node as the local stack does', () => {
    const [, command] = /^CMD (.*)$/m.exec(text);
    expect(JSON.parse(command)).toEqual(['node', ...NODE_FLAGS, 'dist/main.js']);
  });
});
