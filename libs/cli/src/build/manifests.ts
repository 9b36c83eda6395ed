import { callbackify } from 'node:util';
import type { Compiler, InputFileSystem } from '@rspack/core';
import { readText } from '../workspace/text.js';

export const MANIFEST = /\/package\.json$/;

const readManifest = callbackify(async (path: string) => Buffer.from(readText(path)));

/** npm and Node accept a package.json with a byte-order mark. Rspack's own reader does not. */
export function manifestsPlugin({ inputFileSystem: files }: Compiler): void {
  if (!files) return;
  const readFile = files.readFile.bind(files);
  files.readFile = ((
    ...args: [path: string, done: (error: Error | null, bytes?: Buffer) => void]
  ) =>
    MANIFEST.test(args[0])
      ? readManifest(...args)
      : readFile(...args)) as InputFileSystem['readFile'];
}
