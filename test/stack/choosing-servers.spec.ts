import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach, expect, it, vi } from 'vitest';
import { assertBrokerAnswers, chooseServers } from '../../libs/cli/src/stack/servers.js';
import { readStackSettings } from '../../libs/cli/src/stack/settings.js';
import { isolatedVariables } from '../../libs/cli/src/testing/servers.js';

const env = await isolatedVariables();
const settings = readStackSettings(env);
const bin = join(env.WAYBILL_DATA_DIR, 'bin');

/** A `docker` command that records its calls, as the only program on the path. */
function installDocker(exitCode: number) {
  const script = `#!/bin/sh\necho "$KAFKA_HOST_PORT $*" >> "$PATH/calls"\nexit ${exitCode}\n`;
  return writeFile(join(bin, 'docker'), script, { mode: 0o755 });
}

beforeEach(async () => {
  await rm(bin, { recursive: true, force: true });
  await mkdir(bin);
  vi.stubEnv('PATH', bin);
  vi.stubEnv('XDG_CACHE_HOME', bin);
});
afterEach(() => vi.unstubAllEnvs());
afterAll(() => rm(env.WAYBILL_DATA_DIR, { recursive: true }));

it('says what to install when there is no Java, and a Docker client with no engine', async () => {
  await installDocker(1);

  await expect(chooseServers(settings)).rejects.toThrow(/lacks Java 17 or later and Maven/);
});

it('asks Compose for the broker when there is an engine but no Java', async () => {
  await installDocker(0);

  const { kafka } = await chooseServers(settings);
  await kafka?.start();
  await kafka?.stop();

  const calls = (await readFile(join(bin, 'calls'), 'utf8')).trim().split('\n').slice(-2);
  const prefix = `^${19_092 + settings.portOffset} compose --file docker/compose.yaml --project-name \\S+`;
  expect(calls).toEqual([
    expect.stringMatching(`${prefix} up --detach --wait kafka$`),
    expect.stringMatching(`${prefix} stop kafka$`),
  ]);
});

it('needs neither when the settings name both servers', async () => {
  expect(await chooseServers(readStackSettings(process.env))).toEqual({});
});

it('names brokers that do not answer', async () => {
  const { kafkaBrokers: stopped } = settings;

  await expect(assertBrokerAnswers(stopped)).rejects.toThrow(`KAFKA_BROKERS=${stopped}`);
  await expect(
    assertBrokerAnswers(`${stopped},${process.env.KAFKA_BROKERS}`),
  ).resolves.toBeUndefined();
});
