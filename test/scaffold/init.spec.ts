// What `waybill init` decides, on projects and packages too small to need a registry. test/package has real ones.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { addPackages } from '../../tools/init/add-packages.mjs';
import { withEntries } from '../../tools/init/manifest-text.mjs';
import { nextSteps } from '../../tools/init/next-steps.mjs';
import { obstacles } from '../../tools/init/obstacles.mjs';
import { missingPeers } from '../../tools/init/peers.mjs';
import { readProject } from '../../tools/init/project.mjs';
import { writeFiles } from '../../tools/shared/files.mjs';
import { contentsOf, shell } from './workspace.js';

const parent = mkdtempSync(join(tmpdir(), 'waybill-test-'));
afterAll(() => rmSync(parent, { recursive: true }));

function folderWith(files: Record<string, string | object>) {
  const root = mkdtempSync(join(parent, 'folder-'));
  const entries = Object.entries(files).map(([path, it]) => [
    path,
    { content: typeof it === 'string' ? it : JSON.stringify(it, null, 2) },
  ]);
  writeFiles(root, new Map(entries as any));
  return root;
}

function tarballOf(manifest: string | object, name: string) {
  const root = folderWith({ 'package/package.json': manifest });
  execFileSync('tar', ['-czf', name, 'package'], { cwd: root });
  return join(root, name);
}

const releaseOf = (manifestOf: (name: string) => string | object) => ({
  record: { version: '1.0.0' },
  tarballs: new Map(
    ['platform', 'cli'].map((it) => [`@app/${it}`, tarballOf(manifestOf(it), `app-${it}-1.tgz`)]),
  ),
});
const real = releaseOf((name) => readFileSync(`libs/${name}/package.json`, 'utf8'));
const empty = releaseOf((name) => ({ name: `@app/${name}`, version: '1.0.0' }));

const NEST = { dependencies: { '@nestjs/core': '^11.0.1' } };
const withNest = (files = {}) => folderWith({ 'package.json': NEST, ...files });

const installed = (versions: Record<string, string>) =>
  readProject(
    folderWith({
      'package.json': { dependencies: versions },
      ...Object.fromEntries(
        Object.entries(versions).map(([name, version]) => [
          `node_modules/${name}/package.json`,
          { version },
        ]),
      ),
    }),
  );

test.concurrent.each([
  ['There is no package.json', {}],
  ['does not depend on @nestjs/core', { 'package.json': {} }],
  ['is not valid JSON', { 'package.json': '{' }],
  ['"upgrade" in place of "init"', { 'package.json': NEST, 'vendor/waybill.json': {} }],
  [
    'an @app/platform of its own',
    { 'package.json': { ...NEST, devDependencies: { '@app/platform': '1' } } },
  ],
  ['a script called "waybill"', { 'package.json': { ...NEST, scripts: { waybill: 'ours' } } }],
  [
    'has an alias',
    { 'package.json': NEST, 'tsconfig.json': '{ "paths": { "@app/platform/*": ["libs/*"] } }' },
  ],
  [
    'has an alias',
    {
      'package.json': NEST,
      'tsconfig.json': '{ "paths": { "@app/*": ["src/*"] } }',
      'src/platform/a.ts': '',
    },
  ],
])('refuses, and changes nothing: %s', async (message, files) => {
  const root = folderWith(files);
  const before = contentsOf(root);
  const result = await shell(root)({
    reject: false,
    // With a preload, Node itself would read the folder's package.json first.
    env: { NODE_OPTIONS: '' },
  })`node ${resolve('tools/bin/waybill.mjs')} init`;

  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  expect(contentsOf(root)).toEqual(before);
});

test.each([
  ['@nestjs/core', '10.4.0'],
  ['@nestjs/core', '11.0.9'],
  ['@nestjs/core', '13.0.0'],
  ['typeorm', '0.3.20'],
  ['typeorm', '0.4.0'],
  ['zod', '3.25.0'],
])('refuses %s %s', (name, version) => {
  const project = installed({ '@nestjs/core': '11.1.4', [name]: version });
  expect(() => missingPeers(project, real)).toThrow(`${name} is ${version}, and must be ^`);
});

test('refuses Fastify, and lets an app keep a GraphQL of its own', () => {
  const beside = (versions) =>
    missingPeers(installed({ '@nestjs/core': '11.1.4', ...versions }), real);
  expect(() => beside({ '@nestjs/platform-fastify': '11.1.4' })).toThrow('Fastify');
  expect(() => beside({ '@apollo/server': '4.12.0', '@nestjs/apollo': '13.0.0' })).not.toThrow();
});

test("adds only the peers that are missing, in versions that fit the project's Nest", () => {
  const ranges = (project) =>
    Object.fromEntries(missingPeers(project, real).map(({ name, first }) => [name, first]));

  const old = ranges(installed({ '@nestjs/core': '11.1.5', zod: '4.6.0' }));
  expect(old).toMatchObject({
    '@nestjs/microservices': '^11.1.4 <=11.1.5',
    typeorm: expect.stringMatching(/^\^0\.3/),
  });
  expect(Object.keys(old).join()).not.toMatch(/zod|graphql|avsc/);
  expect(ranges(installed({ '@nestjs/core': '12.0.0' })).typeorm).toMatch(/^\^1\./);
  expect(ranges(readProject(withNest()))['@nestjs/microservices']).toBe('^11.1.4');
});

test.each([
  [
    '\uFEFF{\r\n\t"files": ["a", "}"],\r\n\t"dependencies": {\r\n\t\t"a": "1",\r\n\t\t"c": "1"\r\n\t}\r\n}',
    '\uFEFF{\r\n\t"files": ["a", "}"],\r\n\t"dependencies": {\r\n\t\t"a": "1",\r\n\t\t"b": "2",\r\n\t\t"c": "1"\r\n\t},\r\n\t"scripts": {\r\n\t\t"s": "t"\r\n\t}\r\n}',
  ],
  [
    '{"x":{"scripts":{}},"scripts":{"z":"\\""},"dependencies":{}}\n',
    '{"x":{"scripts":{}},"scripts":{"z":"\\"","s":"t"},"dependencies":{"b":"2"}}\n',
  ],
])("keeps package.json's formatting", (before, after) => {
  expect(withEntries(before, { dependencies: { b: '2' }, scripts: { s: 't' } })).toBe(after);
});

test.each([
  ['pnpm', { 'pnpm-lock.yaml': '' }],
  ['yarn', { 'yarn.lock': '' }],
  ['yarn', { 'package.json': { ...NEST, packageManager: 'yarn@4.0.0' } }],
])('leaves the install to %s', (installer, files) => {
  const project = readProject(withNest(files));
  addPackages(project, empty, []);

  expect(contentsOf(project.root).get('package.json')).toContain('file:vendor/app-cli-1.tgz');
  expect(existsSync(join(project.root, 'package-lock.json'))).toBe(false);
  expect(nextSteps(project, [])).toContain(`run \`${installer} install\` now`);
});

const core = {
  dependencies: {
    '@nestjs/core': `file:${tarballOf({ name: '@nestjs/core', version: '11.1.4' }, 'core.tgz')}`,
  },
};

test('restores the project when the install fails', async () => {
  const root = folderWith({
    'package.json': { ...core, scripts: { postinstall: 'test ! -d vendor' } },
    '.npmrc': 'fund=false',
  });
  await shell(root)`npm install --no-audit`;
  const before = contentsOf(root);

  expect(() => addPackages(readProject(root), empty, [])).toThrow('the project is as it was');
  expect(contentsOf(root)).toEqual(before);
  for (const path of ['vendor', 'node_modules/@app/cli'])
    expect(existsSync(join(root, path))).toBe(false);
});

test("in an npm workspace, uses the monorepo's lock file and .npmrc", () => {
  const top = folderWith({ 'package.json': { workspaces: ['api'] }, 'api/package.json': core });
  addPackages(readProject(join(top, 'api')), empty, []);

  expect(contentsOf(top).get('.npmrc')).toContain('audit=false');
  expect(contentsOf(top).get('package-lock.json')).toContain('api/vendor/app-platform-1.tgz');
});

test.each([
  [{ '.gitignore': '*.tgz' }, 'Git ignores vendor/a.tgz (.gitignore:1:*.tgz)'],
  [{ '.gitignore': 'vendor\n*.tgz\n!/vendor/\n!/vendor/*' }, undefined],
  [{ '.dockerignore': '*\n!src' }, '.dockerignore keeps'],
  [{ '.dockerignore': '**/*.tgz' }, '.dockerignore keeps'],
  [{ '.dockerignore': '*\n!vendor' }, undefined],
  [{ '.dockerignore': '*.tgz' }, undefined],
  [{ Dockerfile: 'FROM node\nCOPY package*.json ./\nRUN npm ci\nCOPY . .' }, '"RUN npm ci" before'],
  [
    { Dockerfile: 'FROM node AS a\nCOPY . .\nRUN npm ci\nFROM node\nRUN cd / && \\\n yarn' },
    'yarn" before',
  ],
  [
    { Dockerfile: 'FROM node AS a\nRUN npm i -g pnpm\nCOPY vendor vendor\nFROM a\nRUN pnpm i' },
    undefined,
  ],
  [
    { 'package.json': { ...NEST, jest: { moduleNameMapper: { '^@app/(.*)$': '$1' } } } },
    'moduleNameMapper',
  ],
])('notices what would hide the packages: %j', (files, notice) => {
  const found = obstacles(readProject(withNest(files)), ['vendor/a.tgz']);
  expect(found).toEqual(notice ? [expect.stringContaining(notice)] : []);
});
