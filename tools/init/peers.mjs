// Sets what the packages need beside what the project has.
import { execFileSync } from 'node:child_process';
import { Refusal } from '../shared/programs.mjs';
import { COMMAND, LIBRARY } from './names.mjs';
import { lockedVersion } from './project.mjs';

/**
 * @typedef {object} Peer
 * @property {string} name
 * @property {string} range What package.json says in the end.
 * @property {string} first What is installed now, which may be less.
 */

/** These reach into @nestjs/core, and may lean on what only a later one has. */
const NO_NEWER_THAN_CORE = ['@nestjs/microservices', '@nestjs/platform-express'];

/** @returns {Peer[]} Those that the project lacks. Throws if it has one in a version that does not fit. */
export function missingPeers(project, release) {
  const { declared } = project;
  const [library, command] = [LIBRARY, COMMAND].map((it) => manifestIn(release.tarballs.get(it)));
  const ranges = { ...command.peerDependencies, ...library.peerDependencies };
  refuseMisfits(project, ranges);
  if (declared['@nestjs/platform-fastify'] && !declared['@nestjs/platform-express']) {
    throw new Refusal('This project runs on Fastify, and Waybill needs @nestjs/platform-express.');
  }

  const core = lockedVersion(project, '@nestjs/core');
  const [major] = numbersOf(core ?? declared['@nestjs/core']);
  // The alternatives of each range are in the order of Nest's majors.
  const generation = alternativesOf(ranges['@nestjs/core']).findIndex(
    (it) => numbersOf(it)[0] === major,
  );
  return Object.keys(library.peerDependencies)
    .filter((name) => !declared[name] && !library.peerDependenciesMeta?.[name]?.optional)
    .map((name) => {
      const range =
        alternativesOf(ranges[name]).at(generation) ?? alternativesOf(ranges[name]).at(-1);
      const isCapped = core && NO_NEWER_THAN_CORE.includes(name);
      return { name, range, first: isCapped ? `${range} <=${core}` : range };
    });
}

function refuseMisfits(project, ranges) {
  const misfits = Object.entries(ranges).flatMap(([name, range]) => {
    if (range === '*' || !project.declared[name]) return [];
    const has = lockedVersion(project, name) ?? project.declared[name];
    return fits(has, range) ? [] : [`  ${name} is ${has}, and must be ${range}`];
  });
  if (misfits.length === 0) return;
  throw new Refusal(
    [
      'Waybill does not work with these versions:',
      ...misfits,
      'Change them, and run this again. Nothing was changed.',
    ].join('\n'),
  );
}

/**
 * `has` is a version, or the project's range where nothing is installed yet. Our own ranges are all
 * carets. What is neither, such as a tag or a URL, is left for the installer to judge.
 */
function fits(has, range) {
  if (!/^[~^]?\d+\.\d+\.\d+\S*$/.test(has)) return true;
  const numbers = numbersOf(has);
  const highest = numbers.map((it, place) => (place >= fixedPlaces(has) ? Infinity : it));
  return alternativesOf(range).some((caret) => {
    const least = numbersOf(caret);
    const place = least.findIndex((it, index) => it !== highest[index]);
    return place < 0 || (place >= fixedPlaces(caret) && highest[place] > least[place]);
  });
}

/** How many of the three numbers a version or a range holds still. */
function fixedPlaces(text) {
  if (text.startsWith('^')) return numbersOf(text)[0] === 0 ? 2 : 1;
  return text.startsWith('~') ? 2 : 3;
}

function numbersOf(text) {
  return (text.match(/\d+/g) ?? []).slice(0, 3).map(Number);
}

function alternativesOf(range) {
  return range.split(/\s*\|\|\s*/);
}

function manifestIn(tarball) {
  return JSON.parse(
    execFileSync('tar', ['-xzOf', tarball, 'package/package.json'], { encoding: 'utf8' }),
  );
}
