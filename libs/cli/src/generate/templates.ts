import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../workspace/package-file.js';
import { readText } from '../workspace/text.js';
import type { Changes } from './changes.js';

/** A folder here takes the place of the package's folder of the same name. */
const OWN_TEMPLATES = 'templates/waybill';
const SUFFIX = '.template';

/** Creates each file of a template folder under `target`, filling `{{key}}` in paths and text. */
export function addTemplates(
  changes: Changes,
  template: string,
  target: string,
  values: Record<string, string>,
): void {
  for (const [path, text] of fillTemplates(template, target, values)) changes.create(path, text);
}

/** The text of each such file, by its path. */
export function fillTemplates(
  template: string,
  target: string,
  values: Record<string, string>,
): Map<string, string> {
  const files = new Map<string, string>();
  const own = join(OWN_TEMPLATES, template);
  const folder = existsSync(own) ? own : packageFile(`templates/${template}`);
  for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (!file.endsWith(SUFFIX)) continue;
    const source = join(folder, file);
    const fill = (text: string): string =>
      text.replaceAll(/\{\{(\w+)\}\}/g, (placeholder, key: string) => {
        const value = values[key];
        if (value === undefined) throw new Error(`${source} uses ${placeholder}, which is unknown`);
        return value;
      });
    const path = `${target}/${fill(file.slice(0, -SUFFIX.length))}`;
    files.set(path, fill(readText(source)));
  }
  return files;
}
