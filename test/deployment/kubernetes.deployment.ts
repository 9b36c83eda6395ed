// A real API server takes the Kubernetes files, and admits their pods at the restricted level.
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { readServices } from '../../libs/cli/src/workspace/services.js';
import { startApiServer } from './api-server.js';

const services = readServices().map(({ name }) => name);
const apps = ['gateway', ...services].sort();
const directory = await mkdtemp(join(tmpdir(), 'waybill-test-'));
let server: Awaited<ReturnType<typeof startApiServer>>;

beforeAll(async () => void (server = await startApiServer(directory)));
afterAll(async () => {
  await server?.stop();
  await rm(directory, { recursive: true });
});

/** A namespace that enforces the restricted level. A warning fails a command like an error does. */
async function restricted(name: string) {
  const labels = {
    'pod-security.kubernetes.io/enforce': 'restricted',
    'pod-security.kubernetes.io/warn': 'restricted',
  };
  const kubectl = (args: string[], input?: object) =>
    server.kubectl(['--namespace', name, '--warnings-as-errors', ...args], input);
  const create = (kind: string, object: object) =>
    kubectl(['create', '--filename', '-'], { apiVersion: 'v1', kind, ...object });
  await create('Namespace', { metadata: { name, labels } });
  await create('ServiceAccount', { metadata: { name: 'default' } });
  return {
    apply: (path: string) =>
      kubectl(['apply', '--server-side', '--validate=strict', '--kustomize', path]),
    list: async (kind: string) => JSON.parse(await kubectl(['get', kind, '--output=json'])).items,
    /** As a Deployment's controller would. The level is enforced on pods alone. */
    createPod: ({ metadata, spec }) =>
      create('Pod', { metadata: { ...metadata, generateName: 'pod-' }, spec }),
  };
}

const nameOf = ({ metadata }) => metadata.name;

test('the base applies, each of its pods is admitted, and one that may gain privileges is not', async () => {
  const { apply, list, createPod } = await restricted('base');
  await apply('docker/k8s');
  const templates = (await list('deployments')).map(({ spec }) => spec.template);
  for (const template of templates) await createPod(template);
  expect(await list('pods')).toHaveLength(apps.length);

  const [bad] = templates;
  bad.spec.containers[0].securityContext.allowPrivilegeEscalation = true;
  await expect(createPod(bad)).rejects.toThrow(/forbidden: violates PodSecurity "restricted/);
  expect(await list('pods')).toHaveLength(apps.length);
});

test("the manual's overlay applies, and only the image that it names can be pulled", async () => {
  const [, overlay] = /```yaml\n(resources:.*?)```/s.exec(
    await readFile('docs/deployment.md', 'utf8'),
  )!;
  await cp('docker', join(directory, 'docker'), { recursive: true });
  await mkdir(join(directory, 'deploy'));
  await writeFile(join(directory, 'deploy/kustomization.yaml'), overlay!);
  const { apply, list } = await restricted(parse(overlay!).namespace);
  await apply(join(directory, 'deploy'));

  const images = (await list('deployments')).map((it) => it.spec.template.spec.containers[0].image);
  expect(images).toEqual(
    apps.map((app) =>
      app === 'gateway'
        ? 'registry.example.com/gateway:1.0.0'
        : expect.stringMatching(/@sha256:0+$/),
    ),
  );
});

test("the backlog overlay scales each service on CPU and on the adapter's metric", async () => {
  const { apply, list } = await restricted('backlog');
  await apply('docker/k8s-backlog');
  const [rule] = parse(await readFile('docker/k8s-backlog/adapter-values.yaml', 'utf8')).rules
    .external;

  const autoscalers = await list('horizontalpodautoscalers');
  expect(autoscalers.map(nameOf)).toEqual(apps);
  for (const autoscaler of autoscalers) {
    const service = nameOf(autoscaler);
    const metric = { name: rule.name.as, selector: { matchLabels: { service } } };
    const backlog = services.includes(service) ? [{ external: { metric } }] : [];
    expect(autoscaler.spec.metrics).toMatchObject([{ resource: { name: 'cpu' } }, ...backlog]);
  }
});
