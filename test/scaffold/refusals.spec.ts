import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { plan } from '../../libs/cli/src/generate/generators.js';
import { asCode, holdOf, warnings } from '../../libs/cli/src/migration/statements.js';
import { shell } from './workspace.js';

// A plan writes nothing, so these run against the checkout.
it.each([
  ['service', 'Billing', undefined, 'not a valid service name'],
  ['service', '../billing', undefined, 'not a valid service name'],
  ['service', 'a'.repeat(41), undefined, 'at most 40 characters'],
  ['service', 'gateway', undefined, 'reserved'],
  ['service', 'postgres', undefined, 'reserved'],
  ['service', 'eta', undefined, 'services.json lists it already'],
  ['topic', 'gps', undefined, 'exists already, as Gps'],
  ['topic', 'order placed', undefined, 'must be 1 to 249'],
  ['topic', 'a'.repeat(250), undefined, 'must be 1 to 249'],
  ['topic', '..', undefined, 'must be 1 to 249'],
  ['library', 'eta', undefined, 'taken'],
  ['topic', 'job-origins', undefined, 'reserved'],
  ['topic', 'transport-status', undefined, 'needs the name TransportStatus'],
  ['topic', 'invoices', 'billing', 'The services are transports, telemetry, eta'],
  ['handler', 'invoices', 'eta', 'There is no topic "invoices"'],
  ['handler', 'positions', 'eta', 'handles "positions" already'],
  ['job', 'promise', 'eta', 'reserved'],
  ['job', 'refresh-eta', 'eta', 'already'],
  ['process', 'refresh-eta', 'eta', 'already'],
  ['process', 'step', 'eta', 'reserved'],
  ['entity', 'trip', 'eta', 'already'],
] as const)('refuses the %s %s', async (generator, name, service, reason) => {
  await expect(plan(generator, name, { service })).rejects.toThrow(reason);
});

describe('waybill new', () => {
  async function attempt(directory: string) {
    const parent = await mkdtemp(join(tmpdir(), 'waybill-test-'));
    onTestFinished(() => rm(parent, { recursive: true }));
    await mkdir(join(parent, 'taken'));
    await writeFile(join(parent, 'taken/notes.txt'), '');
    const $ = shell(parent)({ reject: false });
    const result =
      await $`${process.execPath} ${resolve('tools/bin/waybill.mjs')} new ${directory}`;

    expect(result.exitCode).toBe(1);
    expect(await readdir(parent, { recursive: true })).toEqual(['taken', 'taken/notes.txt']);
    return result.stderr;
  }

  it('leaves a folder that has files alone', async () => {
    expect(await attempt('taken')).toContain('is not an empty folder');
  });

  it('refuses a folder that gives no name', async () => {
    expect(await attempt('+++')).toContain('cannot name a workspace');
  });
});

describe('a generated migration', () => {
  it('keeps SQL as text', () => {
    expect(asCode([{ query: "DEFAULT '`${a}\\'" }])).toBe(
      "await runner.query(`DEFAULT '\\`\\${a}\\\\'`);",
    );
  });

  it('throws until it is written, or checked if it deletes data', () => {
    const codeOf = (...queries: string[]) =>
      holdOf(
        queries.map((query) => ({ query })),
        'M',
      )?.code;
    const add = 'ALTER TABLE "a" ADD "b" text';
    expect(codeOf()).toMatch(/^throw .*not written yet/);
    expect(codeOf('ALTER TABLE "a" DROP COLUMN "b"', add)).toMatch(/^throw .*deletes data/);
    expect(codeOf(add)).toBeUndefined();
  });

  it.each([
    ['ALTER TABLE "a" DROP COLUMN "b"', [expect.stringContaining('deletes data')]],
    ['ALTER TABLE "a" ADD "b" text NOT NULL', [expect.stringContaining('Give it a default')]],
    [`ALTER TABLE "a" ADD "b" text NOT NULL DEFAULT ''`, []],
  ])('warns, or not, of %s', (query, expected) => {
    expect(warnings([{ query }])).toEqual(expected);
  });
});
