import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { composeFile } from './compose-file.js';

function containers(...names: string[]): Record<string, any> {
  const services = names.map((name, index) => ({ name, port: 4001 + index }));
  return parse(composeFile({ name: 'shop', services, hasSimulator: true }), { merge: true })
    .services;
}

const compose = containers('billing', 'order-desk');

it('connects a service to its database, and the gateway to the service', () => {
  expect(compose['create-databases'].environment.DATABASES).toBe('billing,order_desk');
  expect(compose['order-desk'].environment).toMatchObject({
    PORT: '4002',
    DATABASE_URL: 'postgres://order_desk_service@postgres:5432/order_desk',
  });
  expect(compose.gateway.environment.ORDER_DESK_URL).toBe('http://order-desk:4002');
});

it('gives the simulator the settings of the services, so that both use one prefix', () => {
  expect(compose.simulator.env_file).toEqual(compose.billing.env_file);
  expect(compose.simulator.env_file).toContain('kafka.env');
});

it('offers a schema registry, which nothing waits for unless it is asked for', () => {
  expect(compose['schema-registry'].profiles).toEqual(['schema-registry']);
  expect(compose.billing.environment.SCHEMA_REGISTRY_URL).toBe('http://schema-registry:8081');
  expect(compose.billing.depends_on).not.toHaveProperty('schema-registry');
});

it('publishes ports on the loopback address only, and none that would stop a service scaling', () => {
  const ports = Object.values(compose).flatMap((container) => container.ports ?? []);
  expect(ports).toEqual(Array(5).fill(expect.stringMatching(/^127\.0\.0\.1:/)));
  expect(compose.billing.ports).toBeUndefined();
});

it('has a health check, as a list of strings or one string, for whatever is waited on', () => {
  const awaited = Object.values(compose)
    .flatMap((container) => Object.entries<any>(container.depends_on ?? {}))
    .filter(([, { condition }]) => condition === 'service_healthy')
    .map(([name]) => name);
  expect(new Set(awaited)).toEqual(
    new Set(['kafka', 'postgres', 'billing', 'order-desk', 'gateway']),
  );
  for (const name of awaited) {
    for (const word of [compose[name].healthcheck.test].flat()) expect(word).toBeTypeOf('string');
  }
});

it('has no container that ends by itself when no service would wait for it', () => {
  expect(containers()).not.toHaveProperty('create-databases');
});

it('brings back every container that keeps running when the host restarts', () => {
  const gone = Object.keys(compose).filter((name) => compose[name].restart !== 'unless-stopped');
  expect(gone).toEqual(['create-databases']);
});
