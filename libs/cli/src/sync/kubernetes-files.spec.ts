import { Deployment } from 'kubernetes-models/apps/v1/Deployment';
import { HorizontalPodAutoscaler } from 'kubernetes-models/autoscaling/v2/HorizontalPodAutoscaler';
import { PodDisruptionBudget } from 'kubernetes-models/policy/v1/PodDisruptionBudget';
import { Service } from 'kubernetes-models/v1/Service';
import { expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { kubernetesFiles } from './kubernetes-files.js';

const MODELS: Record<string, any> = {
  Deployment,
  Service,
  HorizontalPodAutoscaler,
  PodDisruptionBudget,
};

const files = new Map(
  kubernetesFiles({
    name: 'shop',
    services: [{ name: 'order-desk', port: 4001 }],
    hasSimulator: false,
  }),
);
const manifests = (app: string) =>
  parseAllDocuments(files.get(`docker/k8s/apps/${app}.yaml`)!).map((document) => document.toJS());

it.each([
  ['gateway', []],
  ['order-desk', ['Service']],
])("gives %s objects that fit the API's schemas", (app, more) => {
  expect(parse(files.get('docker/k8s/kustomization.yaml')!).resources).toContain(
    `apps/${app}.yaml`,
  );
  expect(manifests(app).map(({ kind }) => kind)).toEqual([...Object.keys(MODELS), ...more]);
  for (const manifest of manifests(app)) {
    expect(manifest.apiVersion).toBe(MODELS[manifest.kind].apiVersion);
    expect(() => new MODELS[manifest.kind](manifest).validate()).not.toThrow();
  }
});

it('points the gateway at the list of pods, and at the address that balances over them', () => {
  const [gateway] = manifests('gateway');
  const [service, pods] = manifests('order-desk').filter(({ kind }) => kind === 'Service');
  const url = ({ metadata, spec }) => `http://${metadata.name}:${spec.ports[0].port}`;
  expect(pods.spec).toMatchObject({ clusterIP: 'None', selector: service.spec.selector });
  expect(gateway.spec.template.spec.containers[0].env).toContainEqual({
    name: 'ORDER_DESK_URL',
    value: `${url(pods)},${url(service)}`,
  });
});

it('takes the prefix from a map that an overlay fills, unless the shared secret has it', () => {
  const [map] = parse(files.get('docker/k8s/kustomization.yaml')!).configMapGenerator;
  expect(map.literals).toContain('KAFKA_PREFIX=');
  expect(manifests('order-desk')[0].spec.template.spec.containers[0].envFrom).toEqual([
    { configMapRef: { name: map.name } },
    { secretRef: { name: 'shop-shared' } },
  ]);
});

it('takes the database from a secret', () => {
  expect(manifests('order-desk')[0].spec.template.spec.containers[0].env).toContainEqual({
    name: 'DATABASE_URL',
    valueFrom: { secretKeyRef: { name: 'order-desk-database', key: 'url' } },
  });
});

it("has Prometheus scrape the gateway on a port that the gateway's Service does not expose", () => {
  const [{ spec }, service] = manifests('gateway');
  const { env, ports } = spec.template.spec.containers[0];
  const scraped = spec.template.metadata.annotations['prometheus.io/port'];
  expect(env).toContainEqual({ name: 'METRICS_PORT', value: scraped });
  expect(ports).toContainEqual({ name: 'metrics', containerPort: Number(scraped) });
  expect(service.spec.ports.map(({ targetPort }) => targetPort)).toEqual(['http']);
});

it.each(['gateway', 'order-desk'])('names an image for %s that no registry can serve', (app) => {
  const [{ image }] = manifests(app)[0].spec.template.spec.containers;
  expect(image).toMatch(new RegExp(`^shop/${app}:.*@sha256:0{64}$`));
});
