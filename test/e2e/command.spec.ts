import { execaNode } from 'execa';
import pg from 'pg';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../libs/cli/src/stack/ports.js';
import { readServices } from '../../libs/cli/src/workspace/services.js';
import { sharedStack, type TestStack } from '@app/cli/testing';

let stack: TestStack;
beforeAll(async () => void (stack = await sharedStack()));

async function doctor(env = {}) {
  const { exitCode, stdout } = await execaNode('libs/cli/bin/waybill.js', ['doctor', '--json'], {
    env: { ...stack.env, API_TOKEN: '', GATEWAY_URL: '', ...env },
    nodeOptions: [],
    reject: false,
  });
  const findings: { check: string; status: string; detail: string }[] = JSON.parse(stdout);
  return { exitCode, findings, failed: findings.filter(({ status }) => status === 'failed') };
}

test('doctor passes a sound stack, having checked every contract and service', async () => {
  // An earlier file may have restarted Kafka.
  for (const url of Object.values(stack.serviceUrls).flat()) {
    await expect
      .poll(async () => (await fetch(`${url}/health/ready`)).json())
      .toMatchObject({ status: 'ok' });
  }
  const { exitCode, findings, failed } = await doctor();
  expect({ exitCode, failed }).toEqual({ exitCode: 0, failed: [] });
  expect(findings.map(({ check }) => check)).toEqual(
    expect.arrayContaining(
      readServices().flatMap(({ name }) => [`database ${name}`, `service ${name}`]),
    ),
  );
  expect(findings.find(({ check }) => check === 'topic gps')?.detail).toMatch(
    /^100 partitions, 1 replica, min.insync.replicas=1/,
  );
});

test('doctor names a pending migration and a broker that does not answer', async () => {
  const client = new pg.Client(stack.databaseUrls.eta);
  await client.connect();
  await client.query("UPDATE migrations SET name = '-' || name");
  onTestFinished(async () => {
    await client.query('UPDATE migrations SET name = substr(name, 2)');
    await client.end();
  });
  expect(await doctor({ KAFKA_BROKERS: `127.0.0.1:${await freePort()}` })).toMatchObject({
    exitCode: 1,
    failed: [
      { check: 'Kafka', detail: expect.stringContaining('ECONNREFUSED') },
      { check: 'database eta', detail: expect.stringMatching(/pending migrations?: CreateTables/) },
    ],
  });
});
