import { backfilled, OnMessage } from '@app/platform/kafka';
import { defineTopic } from '@app/platform/topic';
import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { execaNode } from 'execa';
import { SignJWT } from 'jose';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Column, Entity, PrimaryColumn } from 'typeorm';
import { afterAll, expect, vi } from 'vitest';
import { z } from 'zod';
import { groupRef } from '../../libs/platform/src/jobs/job.js';
import { sendRaw } from '../../libs/platform/src/kafka/client/send-raw.js';
import { freePort } from '../../libs/cli/src/stack/ports.js';
import { createService, unique } from '../support/service.js';
import { buildOutsideWorkspace } from '../../libs/cli/src/testing/test-stack.js';
import { LoanSteps, Work, WorkHandler, world } from './fixtures.js';

const cleanups: (() => unknown)[] = [];
afterAll(async () => {
  for (const cleanup of cleanups.splice(0).toReversed()) await cleanup();
});

export const JWT = {
  AUTH_MODE: 'jwt',
  AUTH_SECRET: 'a secret of thirty-two characters',
  AUTH_ISSUER: 'test',
  AUTH_AUDIENCE: 'test',
};

export const tokenFor = (scope: string, expiry = '1h') =>
  new SignJWT({ scope, sub: 'ada', iss: 'test', aud: 'test' })
    .setProtectedHeader({ alg: 'HS256' })
    .setExpirationTime(expiry)
    .sign(Buffer.from(JWT.AUTH_SECRET));

const healthy = (url: string) =>
  vi.waitFor(
    async () =>
      expect(await (await fetch(`${url}/health/ready`)).json()).toMatchObject({ status: 'ok' }),
    { timeout: 120_000, interval: 200 },
  );

@Entity('stored_order')
class StoredOrder {
  @PrimaryColumn('text') key!: string;
  @Column('int') n!: number;
}

/** A service that is not the sample's: it runs `Work`, and publishes and consumes one topic. */
export async function startDesk(env = {}, whenInvalid: 'block' | 'skip' = 'skip') {
  const topic = defineTopic(unique('orders'), {
    schema: z.object({
      key: z.string(),
      n: z.number().refine((n) => n >= 0 || !world.broken, 'too low'),
    }),
    key: (order) => order.key,
    partitions: 3,
  });

  @Controller()
  class Orders {
    @OnMessage(topic, { policy: { whenInvalid } })
    async order(@Payload() { key, n }: { key: string; n: number }) {
      world.handled.push(`${key}${n}`);
    }
  }

  const controllers = [WorkHandler, LoanSteps, Orders];
  const publishes = [
    backfilled(topic, { entity: StoredOrder, message: ({ key, n }) => ({ key, n }) }),
  ];
  const service = await createService({ controllers, entities: [StoredOrder], publishes, env });
  cleanups.push(service.close);
  const first = await service.start();
  const url = await first.app.getUrl();
  await healthy(url);

  const sql = (text: string) => first.dataSource.query(text);
  const failed = async () =>
    (await sql('SELECT FROM waybill.job WHERE error IS NOT NULL')).length as number;
  return {
    ...service,
    first,
    url,
    topic,
    sql,
    /** Resolves once those with an error have failed. */
    async enqueue(...jobs: { group: string; n: number; error?: string }[]) {
      const expected = (await failed()) + jobs.filter((job) => job.error).length;
      await first.dataSource.transaction(async (tx) => {
        for (const job of jobs) await first.jobs.enqueue(tx, Work, job);
      });
      await expect.poll(failed).toBe(expected);
    },
    send: (key: string, ...values: (object | string | Buffer)[]) =>
      sendRaw(
        process.env,
        topic.name,
        values.map((it) => ({
          key,
          value: typeof it === 'string' || Buffer.isBuffer(it) ? it : JSON.stringify(it),
        })),
      ),
    /** Gives the topic's backfill so many rows. */
    store: (rows: number) =>
      sql(`DROP TABLE IF EXISTS stored_order; DELETE FROM waybill.backfill;
        CREATE TABLE stored_order AS SELECT 'row ' || n AS key, 1 AS n FROM generate_series(1, ${rows}) AS n`),
    /** Makes a dead letter of each error, in this order. */
    bury: (errors: string[], key = 'z') =>
      first.dataSource.query(
        `INSERT INTO waybill.dead_job (id, died_at, attempts, origin, queue, group_key, type, payload, error)
        SELECT gen_random_uuid(), now() - (cardinality($1::text[]) - n) * interval '1 microsecond', 1, $3, 'default', $2, 'work', '{}', error
        FROM unnest($1::text[]) WITH ORDINALITY AS it (error, n)`,
        [errors, key, groupRef('default', key).origin],
      ),
    async reset() {
      await sql(
        'DELETE FROM waybill.job; DELETE FROM waybill.dead_job; DELETE FROM waybill.history',
      );
      Object.assign(world, { broken: true, handled: [] });
    },
  };
}

export type Desk = Awaited<ReturnType<typeof startDesk>>;

/** Builds the gateway. The result starts it, in a workspace with just the services given. */
export async function buildGateway() {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-ops-'));
  cleanups.push(() => rm(directory, { recursive: true, force: true }));
  await buildOutsideWorkspace(['gateway'], directory);

  return async (urls: Record<string, string>, env = {}) => {
    const services = Object.entries(urls).map(([name, url]) => [
      name,
      { port: +new URL(url).port },
    ]);
    await writeFile(join(directory, 'services.json'), JSON.stringify(Object.fromEntries(services)));
    const port = await freePort();
    const child = execaNode('apps/gateway/main.js', {
      cwd: directory,
      env: { PORT: String(port), AUTH_MODE: 'open', LOG_LEVEL: 'error', ...env },
      nodeOptions: [],
      stdio: 'inherit',
      reject: false,
    });
    const stop = async () => {
      child.kill();
      await child;
    };
    cleanups.push(stop);
    const url = `http://127.0.0.1:${port}`;
    await healthy(url);
    return { url, stop };
  };
}
