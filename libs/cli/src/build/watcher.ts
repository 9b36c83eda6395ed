import { promisify } from 'node:util';
import type { MultiCompiler, MultiStats } from '@rspack/core';
import { assetsDigest } from './assets.js';
import { createCompiler, describeErrors } from './build.js';

export interface WatchListener {
  /** The apps that are new, or whose bundles or assets differ from the last good build. */
  onChange(apps: string[]): void;
  onError(message: string): void;
}

/** Builds apps again whenever a source file changes. */
export class Watcher {
  private hashes: Map<string, string> | undefined;
  private watching: ReturnType<MultiCompiler['watch']> | undefined;

  constructor(
    private readonly outDirectory: string,
    private readonly listener: WatchListener,
  ) {}

  /** Watches these in place of the earlier ones. `onBuilt` hears of each build that succeeds. */
  async watch(apps: string[], onBuilt?: () => void): Promise<void> {
    const compiler = createCompiler(apps, this.outDirectory);
    if (this.watching) await promisify(this.watching.close.bind(this.watching))();
    compiler.hooks.done.tap('watch', (all) => {
      if (all.hasErrors()) return this.listener.onError(describeErrors(all));
      this.compare(all, apps);
      onBuilt?.();
    });
    this.watching = compiler.watch(
      { aggregateTimeout: 50 },
      (error) => error && this.listener.onError(error.message),
    );
  }

  private compare({ stats }: MultiStats, apps: string[]): void {
    const before = this.hashes;
    const built = stats.map(({ compilation }): [string, string] => [
      compilation.name ?? '',
      `${compilation.hash} ${assetsDigest(compilation)}`,
    ]);
    this.hashes = new Map([...(before ?? []), ...built].filter(([app]) => apps.includes(app)));
    const changed = built.filter(([app, hash]) => before && before.get(app) !== hash);
    if (changed.length > 0) this.listener.onChange(changed.map(([app]) => app));
  }
}
