import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { CommandError } from '../workspace/command-error.js';

export interface ChildOptions extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'> {
  /** Names the process in errors. */
  name: string;
  /** A file to append the output to, or a function that gets each line. */
  output: string | ((line: string) => void);
  /** Ends the child at once, and is sent if this process dies first. The default is SIGKILL. */
  killSignal?: NodeJS.Signals;
  /** Becomes the child's file descriptor 3. */
  descriptor?: number;
  /** Whether the child waits for `assign`. */
  input?: boolean;
}

const START_TIMEOUT_MS = 120_000;
const POLL_INTERVAL_MS = 50;
const STOP_TIMEOUT_MS = 25_000;
const LINES_IN_ERRORS = 20;

const children = new Set<Child>();

/** Ends whatever still runs, such as the steps of a start that was interrupted. */
export async function killChildren(): Promise<void> {
  while (children.size > 0) await Promise.all([...children].map((child) => child.kill()));
}

/**
 * A process that never outlives this one. It has its own process group, so that Ctrl-C reaches
 * only us and we can stop things in order.
 */
export class Child {
  /** Resolves with how the process ended, such as "exit code 1". */
  readonly exited: Promise<string>;
  private readonly process: ChildProcess;
  private readonly lastLines: string[] = [];
  private ending?: string;

  constructor(
    command: string,
    args: string[],
    private options: ChildOptions,
  ) {
    const { cwd, env, uid, gid, output, descriptor = 'ignore' } = options;
    const sink = typeof output === 'string' ? openSync(output, 'a') : 'pipe';
    const stdio: SpawnOptions['stdio'] = [
      options.input ? 'pipe' : 'ignore',
      sink,
      sink,
      descriptor,
    ];
    this.process = spawn(command, args, { cwd, env, uid, gid, stdio, detached: true });
    if (sink !== 'pipe') closeSync(sink);
    if (typeof output === 'function') this.forwardLines();

    children.add(this);
    const signal = (options.killSignal ?? 'SIGKILL').slice('SIG'.length);
    const cancelGuard = this.pid ? runIfOrphaned(['kill', '-s', signal, `${this.pid}`]) : undefined;
    this.exited = new Promise<string>((resolve) => {
      this.process.once('error', (error) => resolve(error.message));
      this.process.once('close', (code, signal) => resolve(signal ?? `exit code ${code}`));
    }).then((ending) => {
      cancelGuard?.();
      children.delete(this);
      return (this.ending = ending);
    });
  }

  get pid(): number | undefined {
    return this.process.pid;
  }

  get running(): boolean {
    return this.ending === undefined;
  }

  /** Writes all of the child's input, and says what the child is from now on. */
  assign(options: Pick<ChildOptions, 'name' | 'output'>, input: string): void {
    this.options = { ...this.options, ...options };
    // If the child has ended, `exited` says so.
    this.process.stdin?.on('error', () => undefined).end(input);
  }

  /** Waits until `isReady`, and fails with the last output if the process ends first. */
  async waitUntil(isReady: () => Promise<boolean>): Promise<void> {
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (this.running && Date.now() < deadline) {
      if (await isReady()) return;
      await sleep(POLL_INTERVAL_MS);
    }
    throw this.failure(
      this.running
        ? `was not ready after ${START_TIMEOUT_MS / 1000} s`
        : `ended while starting (${this.ending})`,
    );
  }

  /** For a command that ends by itself. */
  async succeeded(): Promise<void> {
    if ((await this.exited) !== 'exit code 0') throw this.failure(`failed (${this.ending})`);
  }

  signal(signal: NodeJS.Signals): void {
    this.process.kill(signal);
  }

  /** Sends `signal` and waits for the end, with SIGKILL as the last resort. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.signal(signal);
    this.signal('SIGCONT');
    const timer = setTimeout(() => this.signal('SIGKILL'), STOP_TIMEOUT_MS);
    await this.exited;
    clearTimeout(timer);
  }

  kill(): Promise<void> {
    return this.stop(this.options.killSignal ?? 'SIGKILL');
  }

  private forwardLines(): void {
    for (const input of [this.process.stdout, this.process.stderr]) {
      if (!input) continue;
      createInterface({ input }).on('line', (line) => {
        if (this.lastLines.push(line) > LINES_IN_ERRORS) this.lastLines.shift();
        if (typeof this.options.output === 'function') this.options.output(line);
      });
    }
  }

  private failure(what: string): CommandError {
    const { name, output } = this.options;
    const lines =
      typeof output === 'string'
        ? readFileSync(output, 'utf8').trimEnd().split('\n').slice(-LINES_IN_ERRORS)
        : this.lastLines;
    const heading = `${name} ${what}.${lines.length > 0 ? ' Its last output:' : ''}`;
    return new CommandError([heading, ...lines].join('\n  '));
  }
}

/**
 * Runs `command` if this process ends before the returned function is called. No handler of ours
 * runs after SIGKILL, but the kernel still closes our pipes, so a shell waits on one.
 */
export function runIfOrphaned(command: string[]): () => void {
  const shell = spawn('/bin/sh', ['-c', 'read _; "$@"', 'guard', ...command], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  return () => void shell.kill('SIGKILL');
}
