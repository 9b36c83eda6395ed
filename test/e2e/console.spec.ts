import { execaNode } from 'execa';
import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { sendRaw } from '../../libs/platform/src/kafka/client/send-raw.js';
import { graphqlAt, planTransport, pointAt } from '../sample/freight.js';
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
  await service('Timeline')
    .getByRole('link', { name: /eta\.refresh retrying/ })
    .waitFor();
  expect(problems).toEqual([]);
});

test('two transports are told apart by their vehicles, and a point is followed to its ETA', async () => {
  const stack = await sharedStack();
  const graphql = graphqlAt(stack.graphqlUrl);
  const { page, problems, close } = await openBrowser();
  onTestFinished(close);
  const [sound, faulty] = [randomUUID(), randomUUID()];
  const ids = [await planTransport(graphql, sound), await planTransport(graphql, faulty)];
  const send = (key: string, points: object[]) =>
    sendRaw(
      stack.env,
      'gps',
      points.map((it) => ({ key, value: JSON.stringify(it) })),
    );
  const keys = page.getByRole('region', { name: 'Keys and their failures' }).getByRole('listitem');

  // None of its points leads to the transport.
  await send(
    faulty,
    Array.from({ length: 25 }, () => ({ ...pointAt(faulty, 1, 8), lat: '1' })),
  );
  await page.goto(`${stack.gatewayUrl}/console#group=${ids[1]}`);
  await keys
    .filter({ hasText: faulty })
    .getByText(/25 refused in telemetry.*lat/)
    .waitFor();

  await page.goto(`${stack.gatewayUrl}/console#group=${ids[0]}`);
  await keys.filter({ hasText: sound }).getByText('No failures').waitFor();
  // A point that came before the plan would follow from the plan.
  await page.getByRole('link', { name: /telemetry message:transports done/ }).click();
  await page.getByRole('link', { name: 'telemetry.assign in telemetry: done' }).waitFor();
  await page.getByRole('link', { name: /eta message:transports done/ }).waitFor();
  await send(sound, [pointAt(sound, 1, 8)]);
  await page.getByRole('link', { name: /eta eta\.refresh done/ }).click();
  const chain = page.getByRole('group', { name: 'Chain' }).getByRole('link');
  await expect
    .poll(() => chain.evaluateAll((all) => all.map((it) => it.ariaLabel)))
    .toEqual([
      'message:gps in telemetry: done',
      'publish:positions in telemetry: published',
      'message:positions in eta: done',
      'eta.refresh in eta: done',
      'publish:progress in eta: published',
      'message:progress in transports: done',
    ]);
  expect(problems).toEqual([]);
});
