import { setTimeout as sleep } from 'node:timers/promises';
import { builtModule } from '../workspace/package-file.js';
import { runOnServices } from '../workspace/run-on-services.js';
import { GATEWAY, readServices } from '../workspace/services.js';
import type { AppProcess } from './app-process.js';
import type { Spares } from './spares.js';
import type { Stack } from './stack.js';
import type { Terminal } from './terminal.js';

const RESTART_DELAY_MS = 2_000;

/** Restarts the apps of a running stack when they crash or change, and follows its list of them. */
export class Supervisor {
  private readonly restarts = new Map<AppProcess, Promise<void>>();
  private stopped = false;

  constructor(
    private readonly stack: Stack,
    private readonly terminal: Terminal,
    private readonly spares?: Spares,
  ) {}

  async recover(app: AppProcess, ending: string): Promise<void> {
    this.terminal.problem(`${app.label} ended (${ending}). Starting it again.`);
    await sleep(RESTART_DELAY_MS);
    await this.restart(app);
  }

  /** For apps that have been built again. */
  async reload(names: string[]): Promise<void> {
    this.terminal.notice(`The code changed. Restarting ${names.join(', ')}`);
    await Promise.all([
      this.restartAll(names),
      this.refreshSchemas(names.filter((name) => name !== GATEWAY.name)),
    ]);
    if (!this.stopped) this.spares?.refill();
  }

  /** Follows a change to services.json. A new service starts with the `reload` after its build. */
  async relist(): Promise<void> {
    const before = this.stack.services;
    const { added, removed } = await this.stack.relist(readServices());
    this.terminal.expect(added.map(({ label }) => label));
    for (const { label, url } of added) this.terminal.notice(`${label} will run at ${url}`);
    for (const { label, url } of removed) this.terminal.notice(`Stopping ${label} at ${url}`);
    await Promise.all(removed.map((app) => this.restart(app)));
    const moved = added.map(({ app }) => app).filter((name) => before.includes(name));
    void this.restartAll([GATEWAY.name, ...moved]);
  }

  /** The gateway serves the schema files, so they must follow the code. Returns those that changed. */
  async writeSchemas(services: string[]): Promise<string[]> {
    try {
      const { writeSchemas } = await import('../schema/schemas.js');
      return await writeSchemas(services, this.runOnSpare);
    } catch (error) {
      if (!this.stopped) this.terminal.problem((error as Error).message);
      return [];
    }
  }

  stop(): void {
    this.stopped = true;
  }

  private readonly runOnSpare: typeof runOnServices = async ([module, ...args], subject) => {
    const order = { file: builtModule(module), args, env: process.env };
    const spare = this.spares?.take('service', order, `Reading ${subject}`, () => undefined);
    await (spare?.succeeded() ?? runOnServices([module, ...args], subject));
  };

  private async refreshSchemas(services: string[]): Promise<void> {
    const changed = await this.writeSchemas(services);
    if (changed.length === 0) return;
    this.terminal.notice(`The schema of ${changed.join(', ')} changed. Restarting the gateway`);
    await this.restartAll([GATEWAY.name]);
  }

  private async restartAll(names: string[]): Promise<void> {
    const apps = this.stack.apps.filter(({ app }) => names.includes(app));
    await Promise.all(apps.map((app) => this.restart(app)));
  }

  /** An app's restarts take turns, so that two copies never compete for its port. */
  private restart(app: AppProcess): Promise<void> {
    const previous = this.restarts.get(app) ?? Promise.resolve();
    const next = previous.then(() => this.stopAndStart(app));
    this.restarts.set(app, next);
    return next;
  }

  private async stopAndStart(app: AppProcess): Promise<void> {
    const ran = app.pid !== undefined;
    await app.stop();
    if (this.stopped || !this.stack.apps.includes(app)) return;
    try {
      await app.start();
      this.terminal.notice(`${app.label} is ready${ran ? ' again' : ''}`);
    } catch {
      if (!this.stopped)
        this.terminal.problem(`${app.label} did not start. Its log above says why.`);
    }
  }
}
