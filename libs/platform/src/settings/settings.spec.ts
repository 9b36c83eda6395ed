import { forwardRef, Module } from '@nestjs/common';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { checkSettings } from './check-settings.js';
import { count, defineSettings, duration } from './define-settings.js';
import { Environment } from './environment.js';

class Timing extends defineSettings({ BEAT: duration('1s'), LIMIT: duration('5s') }, (it) =>
  it.BEAT < it.LIMIT ? [] : ['BEAT must be below LIMIT'],
) {}

class Server extends defineSettings({ SERVER_URL: z.url(), WORKERS: count(4) }) {}

test('values are parsed, and an empty one means the default', () => {
  expect({ ...new Timing(new Environment({ BEAT: ' 250ms ', LIMIT: '' })) }).toEqual({
    BEAT: 250,
    LIMIT: 5000,
  });
});

test.for([
  [{ BEAT: '5' }, 'BEAT: expected a duration with its unit'],
  [{ BEAT: '0s' }, 'BEAT: expected a duration above zero'],
  [{ BEAT: '6s' }, 'BEAT must be below LIMIT'],
] as const)('%j is refused', ([values, problem]) => {
  expect(() => new Timing(new Environment(values))).toThrow(problem);
});

test('an error leaves the value out, since it may be a secret', () => {
  expect(() => new Server(new Environment({ SERVER_URL: 'hunter2' }))).toThrow(
    /^Invalid settings:\n {2}- SERVER_URL: Invalid URL$/,
  );
});

test('the mistakes of all modules are listed at once, and each once', async () => {
  @Module({ providers: [Timing], imports: [forwardRef(() => Root)] })
  class Inner {}
  @Module({})
  class Dynamic {}
  @Module({ imports: [Inner, { module: Dynamic, providers: [Server, Timing] }] })
  class Root {}

  await expect(
    checkSettings(Root, new Environment({ BEAT: 'x', WORKERS: '1.5' })),
  ).rejects.toMatchObject({
    problems: [/^BEAT: /, /^SERVER_URL is not set$/, /^WORKERS: /].map((it) =>
      expect.stringMatching(it),
    ),
  });
});
