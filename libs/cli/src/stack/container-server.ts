import { createHash } from 'node:crypto';
import { COMPOSE_FILE, hostPorts } from './docker-engine.js';
import { Child, runIfOrphaned } from './child.js';
import type { StackSettings } from './settings.js';

/** The `kafka` or `postgres` service of the Compose file, for a machine with Docker but no Java. */
export class ContainerServer {
  private cancelGuard?: () => void;

  constructor(
    private readonly service: 'kafka' | 'postgres',
    private readonly settings: StackSettings,
  ) {}

  async start(): Promise<void> {
    this.cancelGuard ??= runIfOrphaned(['docker', ...this.composeArgs(['stop'])]);
    await this.compose('up', '--detach', '--wait');
  }

  async stop(): Promise<void> {
    await this.end('stop');
  }

  async kill(): Promise<void> {
    await this.end('stop', '--timeout', '0');
  }

  async remove(): Promise<void> {
    await this.end('down', '--volumes', '--timeout', '0');
  }

  private async end(...command: string[]): Promise<void> {
    await this.compose(...command);
    this.cancelGuard?.();
    this.cancelGuard = undefined;
  }

  private compose(...command: string[]): Promise<void> {
    return new Child('docker', this.composeArgs(command), {
      name: `docker compose ${command[0]} ${this.service}`,
      env: { ...process.env, ...hostPorts(this.settings) },
      output: () => undefined,
    }).succeeded();
  }

  /**
   * A Compose project for each data folder keeps the volumes of tests, of other workspaces and of
   * `docker:up` apart. One for each server lets the two start at once without sharing a network.
   */
  private composeArgs(command: string[]): string[] {
    const folder = createHash('sha256').update(this.settings.dataDirectory).digest('hex');
    const project = `waybill-${this.service}-${folder.slice(0, 8)}`;
    return ['compose', '--file', COMPOSE_FILE, '--project-name', project, ...command, this.service];
  }
}
