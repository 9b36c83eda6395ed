// The manual cannot drift from the code: its examples are excerpts, and its links lead somewhere.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';

const markdownIn = (folder: string) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

const FENCE = /(?:^ *<!-- from: (\S+) -->\n+)?^ *```(\w*)\n(.*?)^ *```$/gms;

const read = (path: string) => readFileSync(path, 'utf8');
const prose = (path: string) => read(path).replaceAll(FENCE, '');
const unindent = (code: string) => code.replaceAll(/^ +/gm, '').trim();

/** As GitHub names them. */
function anchorsOf(path: string) {
  const headings = prose(path).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((text) =>
    text
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe.each([...markdownIn('.'), ...markdownIn('docs')])('%s', (page) => {
  test('takes its TypeScript from tested files', () => {
    const strays = [...read(page).matchAll(FENCE)].flatMap(([, source, language, code]) => {
      if (!source) return /^(ts|tsx|typescript)$/.test(language) ? [`No source: ${code}`] : [];
      const original = unindent(read(source));
      const parts = code.split(/^ *\/\/ \.\.\.$/m).map(unindent);
      return parts
        .filter((part) => !original.includes(part))
        .map((it) => `Not in ${source}: ${it}`);
    });
    expect(strays).toEqual([]);
  });

  test('has no broken link', () => {
    const links = prose(page).match(/(?<=\]\()(?!https?:)[^)\s]+/g) ?? [];
    const broken = links.filter((link) => {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });
});

test('the code names no page that the manual lacks', () => {
  const files = globSync(['{apps,docker,libs,tools}/**', '!**/{dist,node_modules}/**']);
  const pages = files.flatMap((file) => read(file).match(/docs\/[a-z-]+\.md/g) ?? []);
  expect(pages).toContain('docs/workspace.md');
  expect(pages.filter((page) => !existsSync(page))).toEqual([]);
});

test('docs/architecture.md lists every export of the library', () => {
  const page = read('docs/architecture.md');
  const entries = readdirSync('libs/platform/src').filter((name) =>
    existsSync(`libs/platform/src/${name}/index.ts`),
  );
  const unlisted = entries.flatMap((entry) => {
    const row = page.split('\n').find((line) => line.startsWith(`| \`${entry}\``)) ?? '';
    const names = read(`libs/platform/src/${entry}/index.ts`).match(/\w+(?=,| \})/g) ?? [];
    return names.filter((name) => !row.includes(`\`${name}\``));
  });
  expect(entries).toContain('jobs');
  expect(unlisted).toEqual([]);
});
