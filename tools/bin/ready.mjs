// Makes this clone ready to run: its dependencies installed, and its packages built.
import { fileURLToPath } from 'node:url';
import { buildPackages } from '../build/packages.mjs';
import './install.mjs';

await buildPackages(fileURLToPath(new URL('../../', import.meta.url)));
