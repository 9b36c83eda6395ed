// Turns the TypeScript of a package into JavaScript, file by file.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';

/** @returns {string[]} The files under `folder` that go into a package. */
export function sourcesIn(folder) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /(?<!\.spec)\.(tsx?|css)$/.test(path))
    .sort((a, b) => (a < b ? -1 : 1))
    .map((path) => join(folder, path));
}

/** Writes `<out>/<file>.js` and its source map, as if `out` were `<source>/../dist/<format>`. */
export async function compile(source, out, format) {
  const { transform } = await import('@swc/core');
  const files = sourcesIn(source).filter((path) => !path.endsWith('.d.ts'));
  await Promise.all(
    files.map(async (file) => {
      const path = relative(source, file);
      const target = join(out, path.replace(/\.ts$/, '.js'));
      const { code, map } = await transform(readFileSync(file, 'utf8'), {
        filename: file,
        swcrc: false,
        sourceMaps: true,
        inlineSourcesContent: false,
        sourceFileName: relative(dirname(join('dist', format, path)), join('src', path)),
        module: { type: format === 'esm' ? 'es6' : 'commonjs' },
        jsc: {
          parser: { syntax: 'typescript', decorators: true },
          transform: {
            legacyDecorator: true,
            decoratorMetadata: true,
            useDefineForClassFields: false,
          },
          target: 'es2023',
        },
      });
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, `${code}\n//# sourceMappingURL=${basename(target)}.map\n`);
      writeFileSync(`${target}.map`, map);
    }),
  );
}
