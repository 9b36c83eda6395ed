import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { writeFiles } from '../../tools/shared/files.mjs';
import { commitAll } from './workspace.js';

/** Holds the folders of one test file. */
export const parent = mkdtempSync(join(tmpdir(), 'waybill-test-'));
afterAll(() => rmSync(parent, { recursive: true }));

export const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
export const asFiles = (texts: object) =>
  new Map(Object.entries(texts).map(([path, content]) => [path, { content }]));

export function folderOf(files) {
  const root = mkdtempSync(join(parent, 'files-'));
  writeFiles(root, files);
  return root;
}

/** A repository of the files, as `edit` leaves them. */
export function committed(files, edit = (_root: string) => {}) {
  const root = folderOf(files);
  edit(root);
  commitAll(root);
  return root;
}
