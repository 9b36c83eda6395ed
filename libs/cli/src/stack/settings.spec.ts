import { expect, it } from 'vitest';
import { BLOCKED_PORTS } from '../workspace/ports.js';
import { appInstances, stackListeners } from './layout.js';
import { readStackSettings, serviceVariables } from './settings.js';

it('runs both servers on their usual ports when nothing is set', () => {
  expect(readStackSettings({ KAFKA_BROKERS: '' })).toMatchObject({
    kafkaBrokers: '127.0.0.1:19092',
    postgresUrl: 'postgres://postgres@127.0.0.1:15432/postgres',
    runsKafka: true,
    runsPostgres: true,
  });
});

it("gives a service its own role on the user's server, and not the administrator's password", () => {
  const settings = readStackSettings({
    KAFKA_BROKERS: 'a:9092, b:9092',
    POSTGRES_URL: 'postgresql://admin:secret@db:5432/postgres?sslmode=verify-full',
  });
  expect(serviceVariables(settings, 'order-desk')).toEqual({
    KAFKA_BROKERS: 'a:9092,b:9092',
    DATABASE_URL: expect.stringMatching(
      /^postgresql:\/\/order_desk_service:[0-9a-f]{32}@db:5432\/order_desk\?sslmode=verify-full$/,
    ),
  });
});

it('lists every mistake at once', () => {
  expect(() =>
    readStackSettings({
      KAFKA_BROKERS: 'kafka',
      POSTGRES_URL: 'db:5432',
      WAYBILL_PORT_OFFSET: 'x',
    }),
  ).toThrow(/KAFKA_BROKERS.*POSTGRES_URL.*WAYBILL_PORT_OFFSET/s);
});

it('names the two apps when an instance would take the port of another service', () => {
  const instances = appInstances(
    [
      { name: 'a', port: 4001 },
      { name: 'b', port: 4101 },
    ],
    2,
    0,
  );
  expect(() => stackListeners(readStackSettings({}), instances)).toThrow(
    'a#2 and b would both use port 4101',
  );
});

it('refuses a port that fetch would refuse', async () => {
  expect(() => stackListeners(readStackSettings({}), appInstances([], 1, 2000))).toThrow(
    'gateway would use port 6000',
  );
  // For such a port, fetch opens no connection. Node 20 does not know two that were added later.
  for (const port of [...BLOCKED_PORTS].filter((it) => ![4190, 6679].includes(it))) {
    await expect(fetch(`http://127.0.0.1:${port}`)).rejects.toHaveProperty(
      'cause.message',
      'bad port',
    );
  }
});
