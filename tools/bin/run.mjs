// Runs one of this repository's TypeScript files on the packages' source, as its tests run.
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { setTsconfigPath } from '@oxc-node/core';

setTsconfigPath(fileURLToPath(new URL('../../test/tsconfig.json', import.meta.url)));
await import('@oxc-node/core/register');
process.argv.splice(1, 1);
await import(pathToFileURL(resolve(process.argv[1])).href);
