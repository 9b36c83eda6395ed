import { resolve } from 'node:path';
import { NODE_FLAGS } from '../build/node-flags.js';
import { builtModule } from '../workspace/package-file.js';
import { SERVICE_PACKAGES } from '../workspace/run-on-services.js';
import { Child } from './child.js';

/** A program for Node to run. */
export interface Order {
  file: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}

export type Kind = keyof typeof KINDS;

const KINDS = {
  // A change to a service restarts it and prints its schema, side by side.
  service: { count: 2, packages: SERVICE_PACKAGES },
  gateway: { count: 1, packages: ['@app/gateway'] },
};

/** Most of an app's start goes to loading Nest and TypeORM. These processes have done that ahead. */
export class Spares {
  private readonly waiting: Record<Kind, Child[]> = { service: [], gateway: [] };

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** Call it when nobody waits for the CPU. */
  refill(): void {
    for (const [kind, { count, packages }] of Object.entries(KINDS)) {
      const waiting = this.waiting[kind as Kind];
      const args = [...NODE_FLAGS, builtModule('stack/standby'), ...packages];
      const options = { name: 'A spare', env: this.env, output: () => undefined, input: true };
      while (waiting.length < count) waiting.push(new Child(process.execPath, args, options));
    }
  }

  /** Gives the order to a spare, if one is left. */
  take(kind: Kind, order: Order, name: string, output: (line: string) => void): Child | undefined {
    const child = this.waiting[kind].shift();
    if (!child?.running) return undefined;
    child.assign({ name, output }, JSON.stringify({ ...order, file: resolve(order.file) }));
    return child;
  }
}
