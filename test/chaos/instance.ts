import { join } from 'node:path';
import { Child } from '../../libs/cli/src/stack/child.js';
import { isListening } from '../../libs/cli/src/stack/ports.js';

export interface InstanceOptions {
  service: string;
  index: number;
  port: number;
  directory: string;
  env: Record<string, string>;
}

const START_ATTEMPTS = 10;

/** One place in a service's deployment, filled by one process after another. */
export class Instance {
  readonly name: string;
  readonly url: string;
  /** Endings that no fault accounts for. */
  readonly crashes: string[] = [];
  private child?: Child;
  private ending = false;

  constructor(private readonly options: InstanceOptions) {
    this.name = `${options.service}-${options.index}`;
    this.url = `http://127.0.0.1:${options.port}`;
  }

  get pid() {
    return this.child?.running ? this.child.pid : undefined;
  }

  /** Tries again as an orchestrator would, since Postgres may crash under a process that is booting. */
  async start(attemptsLeft = START_ATTEMPTS): Promise<void> {
    if (this.pid) return;
    const { service, port, directory, env } = this.options;
    const child = new Child(process.execPath, [join(directory, `${service}.js`)], {
      name: this.name,
      env: { ...env, PORT: `${port}`, AUTH_MODE: 'open', NODE_OPTIONS: process.env.NODE_OPTIONS },
      output: join(directory, `${this.name}.log`),
    });
    this.child = child;
    this.ending = false;
    try {
      await child.waitUntil(() => isListening(port));
    } catch (error) {
      if (attemptsLeft === 1 || child.running) throw error;
      return this.start(attemptsLeft - 1);
    }
    void child.exited.then((how) => this.ending || this.crashes.push(`${this.name}: ${how}`));
  }

  /** Whether it reaches Postgres and has joined all of its consumer groups. */
  async isHealthy() {
    const signal = AbortSignal.timeout(5000);
    const report: any = await fetch(`${this.url}/health/ready`, { signal })
      .then((response) => response.json())
      .catch(() => undefined);
    return report?.status === 'ok';
  }

  async end(signal: 'SIGTERM' | 'SIGKILL') {
    this.ending = true;
    await this.child?.stop(signal);
  }

  freeze() {
    this.child?.signal('SIGSTOP');
  }

  freezeInCommit() {
    this.child?.signal('SIGUSR2');
  }

  thaw() {
    this.child?.signal('SIGCONT');
  }
}
