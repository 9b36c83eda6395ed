import { setTimeout as sleep } from 'node:timers/promises';
import { GATEWAY } from '../workspace/services.js';
import type { AppProcess } from './app-process.js';
import type { Terminal } from './terminal.js';

const RESTART_DELAY_MS = 2_000;

/** Restarts the apps of a running stack when they crash or change. */
export class Supervisor {
  private readonly restarts = new Map<AppProcess, Promise<void>>();
  private stopped = false;

  constructor(
    private readonly apps: AppProcess[],
    private readonly terminal: Terminal,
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
  }

  /** The gateway serves the schema files, so they must follow the code. Returns those that changed. */
  async writeSchemas(services: string[]): Promise<string[]> {
    try {
      const { writeSchemas } = await import('../schema/schemas.js');
      return await writeSchemas(services);
    } catch (error) {
      if (!this.stopped) this.terminal.problem((error as Error).message);
      return [];
    }
  }

  stop(): void {
    this.stopped = true;
  }

  private async refreshSchemas(services: string[]): Promise<void> {
    const changed = await this.writeSchemas(services);
    if (changed.length === 0) return;
    this.terminal.notice(`The schema of ${changed.join(', ')} changed. Restarting the gateway`);
    await this.restartAll([GATEWAY.name]);
  }

  private async restartAll(names: string[]): Promise<void> {
    const apps = this.apps.filter(({ app }) => names.includes(app));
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
    await app.stop();
    if (this.stopped) return;
    try {
      await app.start();
      this.terminal.notice(`${app.label} is ready again`);
    } catch {
      if (!this.stopped)
        this.terminal.problem(`${app.label} did not start. Its log above says why.`);
    }
  }
}
