import { type ChildProcess, fork } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { saveProfile } from './profile.js';

export const NODE = resolve('test/bench/node_modules/node/bin/node');

export interface Launch {
  script: string;
  flags: string[];
  settings: object;
  env: NodeJS.ProcessEnv;
  logFile: string;
  profileFile?: string;
}

/** A contestant's process. It ends by itself if the harness dies. */
export class Contestant {
  readonly booted: Promise<unknown>;
  private readonly process: ChildProcess;
  private readonly exited: Promise<void>;
  private readonly waiting = new Map<number, { resolve(result): void; reject(error): void }>();
  private lastId = 0;
  private failure?: Error;
  private profiling = false;

  constructor(private readonly launch: Launch) {
    const { script, flags, settings, env, logFile } = launch;
    const log = openSync(logFile, 'w');
    this.process = fork(script, [JSON.stringify(settings)], {
      execPath: NODE,
      execArgv: flags,
      env,
      stdio: ['ignore', log, log, 'ipc'],
    });
    closeSync(log);
    this.booted = this.reply(0);
    this.process.on('message', ({ id, result }: any) => {
      this.waiting.get(id)?.resolve(result);
      this.waiting.delete(id);
    });
    this.exited = new Promise<unknown>((ended) => {
      this.process.on('error', ended).on('exit', (code, signal) => ended(signal ?? code));
    }).then((ending) => {
      const output = readFileSync(logFile, 'utf8').slice(-3000);
      this.failure = new Error(`${script} ended (${String(ending)}):\n${output}`);
      for (const { reject } of this.waiting.values()) reject(this.failure);
    });
  }

  /** Runs one of the commands in contestants/shared.ts. */
  call(command: string, argument?: unknown): Promise<any> {
    if (this.failure) return Promise.reject(this.failure);
    this.process.send({ id: ++this.lastId, command, argument });
    return this.reply(this.lastId);
  }

  /** Sets it to work. Returns the time at which it was told to. */
  async start() {
    await this.call('join');
    this.profiling = this.launch.profileFile !== undefined;
    if (this.profiling) await this.call('startProfile');
    const startedAt = performance.now();
    await this.call('start');
    return startedAt;
  }

  /** How many healthy jobs have reached its handler. Throws if one came out of order. */
  async count(): Promise<number> {
    const { count, problem } = await this.call('progress');
    if (problem) throw new Error(problem);
    return count;
  }

  async stop() {
    if (this.profiling && !this.failure) {
      this.profiling = false;
      await saveProfile(this.launch.profileFile!, await this.call('stopProfile'));
    }
    await this.kill();
  }

  async kill() {
    this.process.kill('SIGKILL');
    await this.exited;
  }

  private reply(id: number) {
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }
}
