import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CommandError } from './command-error.js';
import { readManifest } from './manifest.js';
import { NEST_CLI } from './nest-cli.js';
import { readServices, type Service } from './services.js';
import { readIfPresent } from './text.js';

/** All that the Compose, Kubernetes and Nest files depend on. */
export interface Workspace {
  /** The package's name, in the form that Docker and Kubernetes accept. */
  name: string;
  services: Service[];
  hasSimulator: boolean;
  /** The text of nest-cli.json, which also holds the user's own options and libraries. */
  nestCli?: string;
}

export const SIMULATOR = 'apps/simulator/src/main.ts';

export const GENERATED_NOTICE = '# Written from services.json by `npm run waybill -- sync`.';

export function readWorkspace(root = '.'): Workspace {
  const words = readManifest(root)
    .name?.toLowerCase()
    .match(/[a-z0-9]+/g);
  if (!words) {
    throw new CommandError(
      'package.json needs a "name" with Latin letters or digits, to name the images after.',
    );
  }
  return {
    name: words.join('-'),
    services: readServices(root),
    hasSimulator: existsSync(join(root, SIMULATOR)),
    nestCli: readIfPresent(join(root, NEST_CLI)),
  };
}
