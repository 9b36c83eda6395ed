import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

it("takes the checkout's files in one place only, and makes them readable whatever its umask", () => {
  const copies = readFileSync('docker/Dockerfile', 'utf8').match(/^(COPY|ADD) (?!--from).*\n.*/gm);
  expect(copies).toEqual(['COPY . .\nRUN chmod -R a+rX .']);
});
