// Real services come and go as processes behind the gateway, which is under load all the while.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { Agent, get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createTestDatabase } from '../../libs/platform/src/testing/test-database.js';
import { Child, killChildren } from '../../libs/cli/src/stack/child.js';
import { freePort, isListening } from '../../libs/cli/src/stack/ports.js';
import { startGateway } from '../graphql/fixtures/apps.js';
import { post } from '../graphql/fixtures/client.js';
import { startBalancer } from '../support/balancer.js';
import { bundle } from '../support/bundle.js';
import { useResolver } from '../support/resolver.js';
import { unique } from '../support/service.js';

const SERVICE = unique('pods');
const directory = await mkdtemp(join(tmpdir(), 'waybill-test-'));
const database = await createTestDatabase();
/** The id of every write that any pod has carried out. */
const written: string[] = [];

beforeAll(() => bundle({ pod: './test/deployment/pod.ts' }, directory));
afterAll(async () => {
  await killChildren();
  await database.drop();
  await rm(directory, { recursive: true });
});

async function startPod(HOST = '127.0.0.1', given?: number) {
  const [name, port] = [unique('pod'), given ?? (await freePort())];
  const env = { HOST, PORT: String(port), POD: name, SERVICE, DATABASE_URL: database.url };
  const child = new Child(process.execPath, [join(directory, 'pod.js')], {
    name,
    env: {
      ...env,
      KAFKA_BROKERS: process.env.KAFKA_BROKERS,
      KAFKA_PARTITIONS: '4',
      AUTH_MODE: 'open',
    },
    output: (line) => line.startsWith('wrote ') && written.push(line.slice('wrote '.length)),
  });
  onTestFinished(() => child.kill());
  await child.waitUntil(() => isListening(port, HOST));
  return { name, port, child };
}

type Pod = Awaited<ReturnType<typeof startPod>>;

/** A gateway, and eight clients that each send one kind of request again and again. */
async function underLoad(address: string) {
  const { url, close } = await startGateway(
    {
      'services.json': '{ "shop": { "port": 1, "paths": ["/pod"] } }',
      'apps/shop/schema.graphql':
        'type Query { read: String } type Mutation { write(id: String!): String }',
    },
    { SHOP_URL: address },
  );
  const graphql = async (query: string) => {
    const { data, errors } = await post(url, query);
    return errors ? { error: errors[0].message } : { pod: data.read ?? data.write };
  };
  const rest = async (method: string, path: string) => {
    const response = await fetch(url + path, { method });
    return { [response.ok ? 'pod' : 'error']: await response.text() };
  };
  const kinds = [
    async () => graphql('{ read }'),
    async () => rest('GET', '/pod'),
    async (id) => ({ id, ...(await graphql(`mutation { write(id: "${id}") }`)) }),
    async (id) => ({ id, ...(await rest('POST', `/pod/${id}`)) }),
  ];
  const results: { id?: string; pod?: string; error?: string }[] = [];
  const stopped = new AbortController();
  const clients = [...kinds, ...kinds].map(async (send) => {
    while (!stopped.signal.aborted) results.push(await send(randomUUID()));
  });
  const stop = async () => {
    stopped.abort();
    await Promise.all(clients).finally(close);
    return results;
  };
  onTestFinished(() => stop().then(() => undefined));

  /** The part of the next `count` requests that each pod answers. */
  async function shares(pods: Pod[], count = 600) {
    const from = results.length;
    await expect.poll(() => results.length).toBeGreaterThan(from + count);
    const next = results.slice(from, from + count);
    return pods.map(({ name }) => next.filter(({ pod }) => pod === name).length / count);
  }
  return { results, shares, stop };
}

async function behindBalancer(pods: Pod[]) {
  const balancer = await startBalancer(pods.map(({ port }) => port));
  onTestFinished(balancer.close);
  return { balancer, ...(await underLoad(balancer.url)) };
}

async function expectFlawless(results: { id?: string; error?: string }[]) {
  expect(results.filter(({ error }) => error)).toEqual([]);
  const ids = new Set(results.flatMap(({ id }) => id ?? []));
  await expect.poll(() => written.filter((id) => ids.has(id)).sort()).toEqual([...ids].sort());
}

test('behind a balancer, new pods take their share, and a rolling update fails no request', async () => {
  const old = [await startPod(), await startPod(), await startPod()];
  const { balancer, shares, stop } = await behindBalancer(old.slice(0, 1));
  expect(await shares(old, 200)).toEqual([1, 0, 0]);

  balancer.ports = old.map(({ port }) => port);
  await shares(old, 400);
  expect(Math.min(...(await shares(old, 1500)))).toBeGreaterThan(0.2);

  // With no pause between leaving the balancer and SIGTERM, which is harsher than Kubernetes.
  for (const { port, child } of old) {
    const successor = await startPod();
    balancer.ports = [...balancer.ports.filter((it) => it !== port), successor.port];
    await child.stop('SIGTERM');
    expect(await child.exited).toBe('exit code 0');
  }
  expect(await shares(old, 200)).toEqual([0, 0, 0]);
  await expectFlawless(await stop());
});

test('a pod that dies while the balancer lists it fails no read, and no write runs twice', async () => {
  const pods = [await startPod(), await startPod(), await startPod()];
  const { results, shares, stop } = await behindBalancer(pods);
  await shares(pods, 200);
  await pods[0]!.child.kill();
  await expect.poll(() => results.some(({ error }) => error)).toBe(true);
  await shares(pods);

  const failed = (await stop()).filter(({ error }) => error);
  for (const failure of failed) {
    expect(failure).toEqual({
      id: expect.any(String),
      error: expect.stringContaining('may have been carried out'),
    });
  }
  expect(new Set(written).size).toBe(written.length);
});

test('pods that DNS lists share requests evenly, and one may stop before DNS knows', async () => {
  const port = await freePort();
  const pods = [await startPod('127.0.0.1', port), await startPod('127.0.0.2', port)];
  const names = useResolver({ 'shop-pods': ['127.0.0.1'] });
  const { shares, stop } = await underLoad(`http://shop-pods:${port}`);
  expect(await shares(pods, 200)).toEqual([1, 0]);

  names['shop-pods'] = ['127.0.0.2', '127.0.0.1'];
  await expect.poll(async () => (await shares(pods, 200))[1]).toBeCloseTo(0.5, 1);

  await pods[0]!.child.stop('SIGTERM');
  expect(await shares(pods, 200)).toEqual([0, 1]);
  await expectFlawless(await stop());
});

test("a connection outlasts a balancer's 60 seconds of idling", async () => {
  const { port } = await startPod();
  const agent = new Agent({ keepAlive: true });
  const isReused = async () => {
    const request = get({ host: '127.0.0.1', port, path: '/pod', agent });
    const [answer] = await once(request, 'response');
    await once(answer.resume(), 'end');
    return request.reusedSocket;
  };
  await isReused();
  // The time itself is what is tested.
  await sleep(60_500);
  expect(await isReused()).toBe(true);
});
