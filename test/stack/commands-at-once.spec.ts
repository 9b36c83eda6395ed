// `waybill run` and `waybill migration`, from several terminals at the same time.
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { createDatabases, databaseUrl, withClient } from '../../libs/cli/src/stack/databases.js';
import { isListening } from '../../libs/cli/src/stack/ports.js';
import { withServiceDatabase } from '../../libs/cli/src/stack/service-database.js';
import { readStackSettings } from '../../libs/cli/src/stack/settings.js';
import { isolatedVariables } from '../../libs/cli/src/testing/servers.js';

const env = await isolatedVariables();
const { postgresUrl } = readStackSettings(env);
const serverRuns = () => isListening(Number(new URL(postgresUrl).port));

const whoAmI = async (url: string) =>
  (await withClient(url, (client) => client.query('SELECT current_user'))).rows[0].current_user;
const sixAtOnce = <T>(work: () => Promise<T>) => Promise.all(Array.from({ length: 6 }, work));

beforeAll(() => {
  const variables = { ...env, POSTGRES_URL: '', DATABASE_URL: '' };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
});

afterAll(async () => {
  vi.unstubAllEnvs();
  await rm(env.WAYBILL_DATA_DIR, { recursive: true, force: true });
});

it('starts one server for commands that begin together, and stops it after the last', async () => {
  vi.spyOn(console, 'error').mockImplementation(() => undefined);

  const users = await sixAtOnce(() => withServiceDatabase('notes', whoAmI));

  expect(users).toEqual(Array(6).fill('notes_service'));
  expect(await serverRuns()).toBe(false);
});

it('creates the same roles and databases for several callers at once, new or not', async () => {
  await withServiceDatabase('notes', async () => {
    await sixAtOnce(() => createDatabases(postgresUrl, ['notes', 'ledger']));

    expect(await whoAmI(databaseUrl(postgresUrl, 'ledger'))).toBe('ledger_service');
  });
});

it('keeps the server up for a command that outlasts the one that started it', async () => {
  const notice = vi.spyOn(console, 'error').mockImplementation(() => undefined);
  let second: Promise<string> | undefined;

  const first = withServiceDatabase('notes', () => {
    return new Promise<void>((endFirst) => {
      second = withServiceDatabase('ledger', async (url) => {
        endFirst();
        await expect
          .poll(async () => notice.mock.calls.length > 0 || !(await serverRuns()))
          .toBe(true);
        // As a script that itself runs a command would.
        return `${await whoAmI(url)}, ${await withServiceDatabase('notes', whoAmI)}`;
      });
    });
  });
  await first;

  expect(await second).toBe('ledger_service, notes_service');
  expect(notice).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('another command'));
  expect(await serverRuns()).toBe(false);
});

it("gives Postgres's own reason when the server cannot start at all", async () => {
  const broken = join(env.WAYBILL_DATA_DIR, 'broken');
  await mkdir(join(broken, 'postgres', 'data'), { recursive: true });
  vi.stubEnv('WAYBILL_DATA_DIR', broken);

  await expect(withServiceDatabase('notes', whoAmI)).rejects.toThrow(/ended while starting.*conf/s);
});
