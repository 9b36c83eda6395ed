// The configuration of TypeScript, the linter and Nest: what the user changed, over the shared files.
import { Refusal } from '../../shared/programs.mjs';
import { parseJson, printJson, STRING_OR_COMMENT } from '../text.mjs';
import { mergeKeys } from './merge-keys.mjs';

/** @param {import('./conversion.mjs').Conversion} conversion */
export function convertConfiguration({ plan, project, base, target }) {
  const hasTools = project.list('--', 'tools').some((path) => plan.read(path));
  const convert = (path, adjust) => {
    if (!project.has(path)) return;
    const [before, theirs] = [base, target].map((it) =>
      parseJson(path, it.get(path)?.content ?? '{}'),
    );
    const ours = project.json(path);
    const value = adjust(before, ours, theirs) ?? mergeKeys(before, ours, theirs);
    plan.write(path, withComments(printJson(value), project.text(path)));
  };

  for (const path of ['tsconfig.json', 'tsconfig.source.json']) {
    convert(path, (before, { compilerOptions: options = {} }, theirs) => {
      if (options.paths?.['@app/cli']) {
        throw new Refusal(
          `${path} gives a library of yours the name of Waybill's package @app/cli. Rename it first.`,
        );
      }
      if (hasTools) theirs.include.push('tools');
      delete options.paths?.['@app/platform/*'];
      delete before.compilerOptions?.paths;
      turnOffRemoved(before.compilerOptions, options, (value) =>
        value === true ? false : undefined,
      );
    });
  }
  convert('.oxlintrc.json', (before, ours) => {
    turnOffRemoved(before.rules, (ours.rules ??= {}), () => 'off');
  });
  convert('nest-cli.json', (_, ours) => {
    delete ours.projects?.platform;
    return ours.collection === '@app/schematics' ? { ...ours, collection: '@app/cli' } : ours;
  });
}

/** The shared file would bring back what the user removed. */
function turnOffRemoved(before, ours, offFor) {
  for (const [key, value] of Object.entries(before ?? {})) {
    if (!(key in ours) && offFor(value) !== undefined) ours[key] = offFor(value);
  }
}

/** Puts each comment of `old` above the key that it stood beside or above, or else at the top. */
function withComments(text, old) {
  const lines = text.split('\n').map((line) => ({ line, comments: [] }));
  for (const { 0: comment, 1: string, index } of old.matchAll(STRING_OR_COMMENT)) {
    if (string) continue;
    const lineStart = old.lastIndexOf('\n', index) + 1;
    const around = old.slice(lineStart).replaceAll(STRING_OR_COMMENT, '$1');
    const key = /"[^"\n]+":/.exec(around)?.[0];
    (lines.find(({ line }) => line.trimStart().startsWith(key)) ?? lines[0]).comments.push(comment);
  }
  return lines.flatMap(({ line, comments }) => [...comments, line]).join('\n');
}
