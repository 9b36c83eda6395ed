import { createHmac } from 'node:crypto';
import { Gps } from '@app/contracts';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { AppModule } from './app.module.js';
import { options } from './options.js';

const WEBHOOK_SECRET = 'what the sender and we know';
const point = { vehicleId: 'tõuk-7', lat: 59.4, lon: 24.7, recordedAt: '2026-03-01T08:00:00Z' };
const body = JSON.stringify([point], null, 1);

let app: TestApp;
beforeAll(async () => {
  app = await createTestApp(AppModule, { ...options, env: { WEBHOOK_SECRET } });
});
afterAll(() => app.close());

const sign = (text: string, secret = WEBHOOK_SECRET) =>
  `sha256=${createHmac('sha256', secret).update(text).digest('hex')}`;

function send(text: string, signature = sign(text), to = app) {
  const headers = { 'content-type': 'application/json', 'x-signature': signature };
  return to.as(null).fetch('/webhooks/positions', { method: 'POST', headers, body: text });
}

it('publishes the points of a signed delivery, and of no other', async () => {
  for (const signature of ['', 'sha256=00', sign(body, 'a guess'), sign(`${body} `)]) {
    expect((await send(body, signature)).status).toBe(401);
  }
  const invalid = await send(JSON.stringify([point, { ...point, lat: 91 }]));
  expect(await invalid.json()).toMatchObject({
    statusCode: 400,
    message: expect.stringContaining('[1].lat'),
  });
  expect(await (await send(body)).json()).toEqual({ accepted: 1 });

  await app.drain();
  expect(app.published(Gps)).toEqual([{ ...point, recordedAt: new Date(point.recordedAt) }]);
});

it('accepts nothing while no secret is set', async () => {
  const unset = await createTestApp(AppModule, options);
  onTestFinished(() => unset.close());
  expect((await send(body, sign(body, ''), unset)).status).toBe(503);
});
