import { clearScreenDown, moveCursor } from 'node:readline';
import { oneLine, printable } from './output.js';

const BAR_WIDTH = 24;
const LOG_EVERY_MS = 5000;

export function progressBar(done: number, total: number): string {
  const share = total > 0 ? Math.min(1, done / total) : 1;
  const bar = '#'.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
  return `[${bar}] ${String(Math.floor(share * 100)).padStart(3)}%`;
}

/** Lines on stderr that a terminal redraws, and that a log gets every few seconds. */
export class StatusLines {
  private drawn = 0;
  private loggedAt = -Infinity;

  show(lines: string[]): void {
    const { stderr } = process;
    if (!stderr.isTTY && performance.now() - this.loggedAt < LOG_EVERY_MS) return;
    this.loggedAt = performance.now();
    this.clear();
    // A line that wraps would spoil the count.
    const fit = (line: string): string =>
      stderr.isTTY ? oneLine(printable(line), (stderr.columns || 80) - 1) : printable(line);
    for (const line of lines) console.error(fit(line));
    if (stderr.isTTY) this.drawn = lines.length;
  }

  clear(): void {
    if (this.drawn === 0) return;
    moveCursor(process.stderr, 0, -this.drawn);
    clearScreenDown(process.stderr);
    this.drawn = 0;
  }
}
