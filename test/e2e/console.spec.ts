import { execaNode } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { graphqlAt } from '../sample/freight.js';
import { openBrowser } from '../support/browser.js';
import { sharedStack } from '@app/cli/testing';

test('what `simulate --faults` breaks shows in the console, while the rest flows', async () => {
  const stack = await sharedStack();
  const { page, problems, close } = await openBrowser();
  onTestFinished(close);
  const options = ['--url', stack.graphqlUrl, '--faults', '--transports', '9', '--seconds', '600'];
  const simulation = execaNode('tools/bin/run.mjs', ['apps/simulator/src/main.ts', ...options], {
    env: { ...stack.env, API_TOKEN: '' },
    nodeOptions: [],
    reject: false,
  });
  onTestFinished(() => void simulation.kill());
  let output = '';
  simulation.stdout.on('data', (text) => (output += text));
  await expect.poll(() => output).toContain('Planned');
  // Routing is down for the first of a fleet.
  const { data } = await graphqlAt(stack.graphqlUrl)(
    '{ transports(first: 9) { nodes { id reference } } }',
  );
  const { id } = data.transports.nodes.find(({ reference }) => reference.endsWith('-1'));

  await page.goto(`${stack.gatewayUrl}/console`);
  await page.getByRole('img', { name: /^eta consumes positions: (?!0\/s)[\d.]+\/s/ }).waitFor();
  await page
    .getByRole('region', { name: 'Origins of transports' })
    .getByText('2 instances')
    .waitFor();

  await page.getByRole('link', { name: 'Failures' }).click();
  const dead = page.getByRole('region', { name: 'Dead letters' });
  await expect.poll(() => dead.getByText('telemetry · message:gps').count()).toBeGreaterThan(2);
  const retrying = page.getByRole('region', { name: 'Retrying' });
  await retrying.getByRole('button', { name: /503.*eta\.refresh/ }).click();
  await retrying.getByRole('link', { name: id }).click();

  const service = (name: string) => page.getByRole('region', { name, exact: true });
  await service('eta').getByRole('heading', { name: 'Queue routing' }).waitFor();
  await service('transports').getByText('No job has this key here.').waitFor();
  expect(problems).toEqual([]);
});
