// The base of the merge: the files that the template once gave to this workspace.
import { basename, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Refusal } from '../new/programs.mjs';
import { BASE, findCommit, RECORD } from '../new/record.mjs';
import { checkOut, IS_CLONE, textOf, unpack } from '../new/template.mjs';
import { isSame } from './merge.mjs';

/**
 * @typedef {object} Base
 * @property {import('../new/record.mjs').Release} release
 * @property {import('../new/record.mjs').Options} options
 * @property {import('../new/template.mjs').Files} files
 * @property {boolean} [isRecorded]
 */

/**
 * The one release whose workspaces have no record. A tarball has no history to find it in, so the
 * template carries what it wrote, under `bare/` and `sample/` and with `{{name}}` for the name.
 */
export const FIRST_RELEASE = {
  version: '0.1.0',
  commit: 'aa59faf94e6cd2799476857f9b09b7d28799ec23',
  date: '2026-12-26T12:23:30+00:00',
};
const FIRST_FILES = fileURLToPath(new URL('first-release.base', import.meta.url));

/** A workspace whose library is less like the first release's than this came from another commit. */
const LEAST_UNCHANGED = 0.85;

const NAME_THE_BASE =
  'Run this command from a clone of the template that has its history, and name the commit that ' +
  'made the workspace, or last upgraded it: waybill upgrade --base <ref>';

/** @returns {Promise<Base>} */
export async function findBase(workspace, ref) {
  const record = workspace.has(RECORD) ? readRecord(workspace) : {};
  if (record.files) {
    if (ref !== undefined) console.log('The workspace has a record, so --base is not used.');
    return { ...record, isRecorded: true };
  }
  if (record.problem && ref === undefined) {
    throw new Refusal(
      `The record in ${RECORD} and ${BASE} cannot be read: ${record.problem}\n` +
        `Restore both files from Git. Otherwise:\n${NAME_THE_BASE}`,
    );
  }
  const isFirst =
    ref === undefined ||
    ref.replace(/^v/, '') === FIRST_RELEASE.version ||
    (ref.length >= 7 && FIRST_RELEASE.commit.startsWith(ref));
  const base = likeliest(workspace, isFirst ? firstRelease() : await releaseAt(ref));
  // What is left of a record still guards against a downgrade.
  if (ref !== undefined) return { ...base, release: record.release ?? base.release };

  const library = [...base.files].filter(([path]) => path.startsWith('libs/platform/'));
  const unchanged = countUnchanged(workspace, library);
  if (unchanged >= library.length * LEAST_UNCHANGED) return base;
  throw new Refusal(
    `The workspace has no ${RECORD}, and only ${unchanged} of the ${library.length} files of the library ` +
      `are as release ${FIRST_RELEASE.version} wrote them. If that release did make it, add ` +
      `--base ${FIRST_RELEASE.version}. Otherwise:\n${NAME_THE_BASE}`,
  );
}

/**
 * Releases up to 0.2.0 copied a service that had been generated in their clone, and recorded it as
 * the template's. It is the user's, and so are its contracts and the lines that list it.
 *
 * @returns {Base['files']}
 */
export function withoutOwnServices(files, target) {
  const servicesIn = (it) => Object.keys(JSON.parse(textOf(it, 'services.json')));
  const own = servicesIn(files).filter((name) => !servicesIn(target).includes(name));
  if (own.length === 0) return files;
  const folders = [...own.map((name) => `apps/${name}/`), 'libs/contracts/'];
  const isOwn = (path) => !target.has(path) && folders.some((it) => path.startsWith(it));
  const lists = ['services.json', 'libs/contracts/src/index.ts'];
  return new Map([
    ...[...files].filter(([path]) => !isOwn(path)),
    ...lists.map((path) => [path, target.get(path)]),
  ]);
}

/** @returns {Partial<Base> & { problem?: string }} As much as can be read. */
function readRecord(workspace) {
  let record = {};
  try {
    const { name, bare, ...release } = readJson(workspace, RECORD);
    if (!/^\d+\.\d+\.\d+/.test(release.version) || !name || typeof bare !== 'boolean') {
      throw new Error('It needs a "version", a "name" and "bare".');
    }
    record = { release, options: { name, bare } };
    return { ...record, files: unpack(join(workspace.root, BASE)) };
  } catch (error) {
    return { ...record, problem: error.message };
  }
}

/** With no record of --bare, the files tell, even if the user has since deleted the sample. */
function likeliest(workspace, { release, render }) {
  const { name = basename(workspace.root) } = readJson(workspace, 'package.json');
  const [bare, sample] = [true, false].map((isBare) => {
    const options = { name, bare: isBare };
    return { release, options, files: render(options) };
  });
  const isSample = countUnchanged(workspace, sample.files) > countUnchanged(workspace, bare.files);
  return isSample ? sample : bare;
}

function countUnchanged(workspace, files) {
  return [...files].filter(([path, { content }]) => isSame(path, content, workspace.read(path)))
    .length;
}

function readJson(workspace, path) {
  try {
    return JSON.parse(new TextDecoder().decode(workspace.read(path)));
  } catch (error) {
    throw new Refusal(`${path} is not valid JSON: ${error.message}`);
  }
}

/** @returns {{ release: Base['release'], render: (options: Base['options']) => Base['files'] }} */
export function firstRelease() {
  const both = [...unpack(FIRST_FILES)];
  const render = ({ name, bare }) => {
    const prefix = bare ? 'bare/' : 'sample/';
    const own = both.filter(([path]) => path.startsWith(prefix));
    const files = new Map(own.map(([path, file]) => [path.slice(prefix.length), file]));
    for (const path of ['package.json', 'README.md']) {
      files.set(path, { content: textOf(files, path).replace('{{name}}', () => name) });
    }
    return files;
  };
  return { release: FIRST_RELEASE, render };
}

/** As `firstRelease`, for any commit of the template's history. That commit's own code renders it. */
export async function releaseAt(ref) {
  const found = IS_CLONE ? findCommit(ref) : undefined;
  if (!found) {
    throw new Refusal(
      IS_CLONE
        ? `The template's history has no commit "${ref}". If the clone is shallow, run git fetch --unshallow in it.`
        : `This copy of the template has no Git history in which to find "${ref}".\n${NAME_THE_BASE}`,
    );
  }
  const folder = checkOut(found.commit);
  const load = (file) =>
    import(pathToFileURL(join(folder, 'tools/new', file)).href).catch(() => {
      throw new Refusal(`The template could not make a workspace at "${ref}".`);
    });
  const template = (await load('template.mjs')).readTemplate();
  const { workspaceFiles } = await load('workspace.mjs');
  const { version } = JSON.parse(textOf(template, 'package.json'));
  return { release: { version, ...found }, render: (it) => workspaceFiles(template, it) };
}
