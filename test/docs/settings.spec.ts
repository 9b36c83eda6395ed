import { Injectable } from '@nestjs/common';
import { defineSettings, duration, Environment } from '@app/platform/settings';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';

test('docs/settings.md lists every setting of the library and the gateway', () => {
  const names = ['libs/platform/src', 'libs/gateway/src']
    .flatMap((root) => readdirSync(root, { recursive: true }).map((it) => join(root, String(it))))
    .filter((path) => /(?<!define-)settings\.ts$/.test(path))
    .flatMap((path) => readFileSync(path, 'utf8').match(/(?<=[{,]\s+)[A-Z][A-Z_]+(?=: )/g) ?? []);
  const page = readFileSync('docs/settings.md', 'utf8');

  expect(names).toContain('DATABASE_URL');
  expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

test('its example reads a duration as milliseconds', () => {
  @Injectable()
  class PaymentSettings extends defineSettings({
    PAYMENT_URL: z.url(),
    PAYMENT_TIMEOUT: duration('5s'),
  }) {}

  const settings = new PaymentSettings(new Environment({ PAYMENT_URL: 'http://127.0.0.1:9000' }));
  expect(settings.PAYMENT_TIMEOUT).toBe(5000);
});
