// Usage: standby.js PACKAGE... It loads those, and then runs the order that comes on standard input.
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import type { Order } from './spares.js';

for (const name of process.argv.slice(2)) await import(name);

const { file, args, env } = (await json(process.stdin)) as Order;
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, env);
process.argv.splice(1, Infinity, file, ...args);
await import(pathToFileURL(file).href);
