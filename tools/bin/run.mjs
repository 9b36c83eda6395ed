// Runs a TypeScript file with the workspace's aliases and decorator metadata.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

await import('@oxc-node/core/register');
process.argv.splice(1, 1);
await import(pathToFileURL(resolve(process.argv[1])).href);
