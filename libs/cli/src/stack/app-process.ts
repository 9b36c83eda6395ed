import { join } from 'node:path';
import { NODE_FLAGS } from '../build/node-flags.js';
import { GATEWAY } from '../workspace/services.js';
import { Child } from './child.js';
import type { Instance } from './layout.js';
import { LOOPBACK } from './ports.js';
import type { Spares } from './spares.js';

export interface AppProcessOptions {
  outDirectory: string;
  /** Asked at each start. */
  env: () => NodeJS.ProcessEnv;
  spares?: Spares;
  onLine: (line: string) => void;
  /** The app ended, after it was ready, and nobody had asked it to. */
  onCrash: (ending: string) => void;
}

interface HealthReport {
  status: string;
  checks: Record<string, string>;
}

const SETTLE_TIMEOUT_MS = 30_000;

/** One running copy of a built app. */
export class AppProcess {
  readonly app: string;
  readonly label: string;
  readonly url: string;
  /** The host and port of Node's inspector, if it is on. */
  readonly inspector?: string;
  private child?: Child;
  private stopping = false;

  constructor(
    readonly instance: Instance,
    private readonly options: AppProcessOptions,
  ) {
    this.app = instance.app;
    this.label = instance.label;
    this.url = `http://${LOOPBACK}:${instance.port}`;
    if (instance.inspectorPort) this.inspector = `${LOOPBACK}:${instance.inspectorPort}`;
  }

  get pid(): number | undefined {
    return this.child?.running ? this.child.pid : undefined;
  }

  /** Resolves when the app takes requests. */
  async start(): Promise<void> {
    if (this.child?.running) return;
    const { outDirectory, spares, onLine, onCrash } = this.options;
    const file = join(outDirectory, 'apps', this.app, 'main.js');
    const env = { ...this.options.env(), HOST: LOOPBACK, PORT: String(this.instance.port) };
    const inspect = this.inspector ? [`--inspect=${this.inspector}`] : [];
    const kind = this.app === GATEWAY.name ? 'gateway' : 'service';
    const child =
      (this.inspector
        ? undefined
        : spares?.take(kind, { file, args: [], env }, this.label, onLine)) ??
      new Child(process.execPath, [...NODE_FLAGS, ...inspect, file], {
        name: this.label,
        env,
        output: onLine,
      });
    this.child = child;
    this.stopping = false;

    await child.waitUntil(async () => (await this.health()) !== undefined);
    void child.exited.then((ending) => this.stopping || onCrash(ending));
  }

  /** Waits for what readiness leaves out, such as creating topics and joining groups. */
  async settle(): Promise<void> {
    const deadline = Date.now() + SETTLE_TIMEOUT_MS;
    await this.child?.waitUntil(async () => {
      const report = await this.health();
      if (report?.status === 'ok') return true;
      if (Date.now() < deadline) return false;
      this.options.onLine(`Running, but not healthy: ${JSON.stringify(report?.checks)}`);
      return true;
    });
  }

  async stop(): Promise<void> {
    this.stopping = true;
    await this.child?.stop('SIGTERM');
  }

  async kill(): Promise<void> {
    this.stopping = true;
    await this.child?.kill();
  }

  private async health(): Promise<HealthReport | undefined> {
    try {
      // An app that is stopping waits for the connections that it has kept.
      const headers = { connection: 'close' };
      const signal = AbortSignal.timeout(5_000);
      const response = await fetch(`${this.url}/health/ready`, { signal, headers });
      const report = (await response.json()) as HealthReport;
      return response.ok ? report : undefined;
    } catch {
      return undefined;
    }
  }
}
