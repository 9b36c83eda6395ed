import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

let parent;

/** @returns {string} An empty folder, which is removed when the command ends. */
export function scratchFolder() {
  if (parent === undefined) {
    parent = mkdtempSync(join(tmpdir(), 'waybill-scratch-'));
    process.once('exit', () => rmSync(parent, { recursive: true, force: true }));
  }
  return mkdtempSync(join(parent, 'files-'));
}
