// Turns a workspace that holds a copy of the library, the gateway and the tools into one that
// depends on the packages.
import { join } from 'node:path';
import { workspaceFiles } from '../../new/workspace.mjs';
import { unpack } from '../../shared/files.mjs';
import { Refusal } from '../../shared/programs.mjs';
import { COPY_RECORD } from '../releases.mjs';
import { carryLimits, carryTemplates } from './carry.mjs';
import { convertConfiguration } from './configuration.mjs';
import { removeCopiedCode } from './copied-code.mjs';
import { saveHandEdits } from './derived.mjs';
import { convertManifest } from './manifest.mjs';
import { diff } from './patch.mjs';
import { followReferences } from './references.mjs';
import { convertSample } from './sample.mjs';
import { convertStarterFiles } from './starter-files.mjs';

/**
 * @typedef {object} Conversion
 * @property {import('../plan.mjs').Plan} plan
 * @property {import('../project.mjs').Project} project
 * @property {import('../../shared/files.mjs').Files} base The files as the workspace's release wrote them.
 * @property {import('../../shared/files.mjs').Files} target The files of a new workspace.
 * @property {Map<string, Uint8Array | string | undefined>} edits The user's edits that go into the patch, each with what the file was before.
 * @property {Set<string>} carried Those of the edits that stay in effect.
 */

const BASE = 'waybill.base';
const PATCH = 'waybill-edits.patch';
const MONITORING = /^docker\/(grafana|prometheus)\//;

export function planConversion(plan, release, { name, bare, dryRun }) {
  const { project } = plan;
  const base = readBase(project);
  const target = new Map([
    ...workspaceFiles(release, { name, bare }),
    // A new workspace has these in @app/cli, but this one may have mounted them.
    ...[...release.template].filter(([path]) => MONITORING.test(path) && base.has(path)),
  ]);
  /** @type {Conversion} */
  const conversion = { plan, project, base, target, edits: new Map(), carried: new Set() };
  plan.changesCode = true;
  for (const path of [COPY_RECORD, BASE]) plan.remove(path);
  removeCopiedCode(conversion);
  convertStarterFiles(conversion);
  carryTemplates(conversion);
  carryLimits(conversion);
  if (!bare) convertSample(conversion);
  convertConfiguration(conversion);
  // These two look at the code that is left.
  convertManifest(conversion);
  followReferences(conversion);
  saveHandEdits(conversion, dryRun);
  savePatch(conversion);
}

function readBase(project) {
  try {
    return unpack(join(project.root, BASE));
  } catch (error) {
    throw new Refusal(`${BASE} cannot be read (${error.message}). Restore it from Git.`);
  }
}

function savePatch({ plan, project, edits, carried }) {
  if (edits.size === 0) return;
  const changes = [...edits].map(([path, before]) => [path, before, project.read(path)]);
  plan.write(PATCH, diff(changes));
  const lost = changes.filter(([path]) => !carried.has(path));
  if (lost.length === 0) plan.note(`${PATCH} has a copy of the edits that are carried over.`);
  plan.leaveToUser(
    `These edits of yours are saved in ${PATCH}, and are no longer in effect. "Converting a ` +
      'workspace" in node_modules/@app/cli/CHANGELOG.md says where each kind belongs:',
    lost
      .map(
        ([path, before, after]) => `${path} (${before ? (after ? 'edited' : 'deleted') : 'added'})`,
      )
      .sort((a, b) => (a < b ? -1 : 1)),
  );
}
