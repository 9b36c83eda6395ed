import { urlVariable } from '../workspace/names.js';

const MAX_FILES = 30;
const MAX_LINES = 8;

/** The places where a service's name or its variable stands as a word, one file to a line. */
export function listMentions(
  files: Iterable<[string, string]>,
  name: string,
  unless?: string,
): string[] {
  const word = new RegExp(`(?<![a-zA-Z\\d])${name}(?![a-z\\d])|\\b${urlVariable(name)}\\b`);
  const found = [...files].flatMap(([path, text]) => {
    // The new name may hold the old one.
    const rest = unless?.includes(name) ? text.replaceAll(unless, '') : text;
    const lines = rest.split('\n').flatMap((line, index) => (word.test(line) ? index + 1 : []));
    const more = lines.length > MAX_LINES ? ', ...' : '';
    return lines.length > 0 ? `  ${path}:${lines.slice(0, MAX_LINES).join(', ')}${more}` : [];
  });
  const more = found.length - MAX_FILES;
  return more > 0 ? [...found.slice(0, MAX_FILES), `  and ${more} more files`] : found;
}
