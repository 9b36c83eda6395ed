import { execaNode } from 'execa';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { graphqlAt } from '../sample/freight.js';
import { sharedStack, type TestStack } from '@app/cli/testing';

let stack: TestStack;
beforeAll(async () => void (stack = await sharedStack()));

const simulate = (...args: string[]) =>
  execaNode(
    'tools/bin/run.mjs',
    ['apps/simulator/src/main.ts', '--url', stack.graphqlUrl, ...args],
    {
      env: { ...stack.env, API_TOKEN: '' },
      nodeOptions: [],
      reject: false,
    },
  );

it('drives a fleet and finds the outcome right', async () => {
  expect(await simulate('--transports', '20', '--seconds', '2')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/20 with an ETA\nAll are completed/),
  });
});

it('completes every transport while routing fails for some and bad messages come', async () => {
  expect(await simulate('--transports', '9', '--seconds', '2', '--faults')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/Sent 3 bad messages.* 6 with an ETA\nAll are completed/s),
  });
});

it('exits with 1 and says why when it cannot do its job', async () => {
  expect(await simulate('--url', `${stack.gatewayUrl}/elsewhere`)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('HTTP 404'),
  });
});

it('drives the demo without a word until it is stopped', async () => {
  const demo = simulate('--demo');
  onTestFinished(() => void demo.kill());
  const newest = async () =>
    (await graphqlAt(stack.graphqlUrl)('{ transports(first: 3) { nodes { reference eta } } }')).data
      .transports.nodes;
  await expect
    .poll(newest, { interval: 100 })
    .toEqual(
      Array(3).fill({ reference: expect.stringMatching(/^Demo: /), eta: expect.any(String) }),
    );
  demo.kill();
  expect((await demo).stdout).toBe('');
});
