import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readServices } from '../../libs/cli/src/workspace/services.js';
import { resultOf, runExample } from '../graphql/fixtures/playground.js';
import { graphqlAt, planTransport } from '../sample/freight.js';
import { openBrowser } from '../support/browser.js';
import { sharedStack, type TestStack } from '@app/cli/testing';

let stack: TestStack;
let browser: Awaited<ReturnType<typeof openBrowser>>;
// The result pane draws only the lines in view, and errors come last.
const answers = new Map<string, Promise<object>>();

beforeAll(async () => {
  stack = await sharedStack();
  browser = await openBrowser();
  browser.page.on('response', (response) => {
    const name = response.request().postDataJSON()?.operationName;
    if (name) answers.set(name, response.json().catch(String));
  });
  await browser.page.goto(stack.graphqlUrl);
});
afterAll(() => browser.close());

test('it opens with no network, and every example runs', async () => {
  const { page, problems } = browser;
  const names = readServices()
    .map(({ name }) => readFileSync(`apps/${name}/examples.graphql`, 'utf8'))
    .flatMap((text) => text.match(/(?<=^(query|mutation|subscription) )\w+/gm) ?? []);
  await expect.poll(() => page.getByRole('tab').allInnerTexts()).toEqual(names);

  for (const name of names) {
    await runExample(page, name);
    await expect.poll(() => resultOf(page)).toMatch(/^\{ "(data|errors)"/);
    expect(await resultOf(page), name).not.toContain('"errors"');
  }
  for (const [name, answer] of answers)
    expect(await answer, name).toEqual({ data: expect.anything() });
  expect([...answers.keys()]).toEqual(expect.arrayContaining(['IntrospectionQuery', 'Fleet']));
  expect(problems).toEqual([]);
});

test('it shows a change as it happens', async () => {
  const { page, problems } = browser;
  const graphql = graphqlAt(stack.graphqlUrl);
  const id = await planTransport(graphql, randomUUID());
  const query = `subscription Live { transportUpdated(id: "${id}") { status positionCount eta } }`;
  await page.goto(`${stack.graphqlUrl}?query=${encodeURIComponent(query)}`);
  await runExample(page, 'Live');
  await expect.poll(() => resultOf(page)).toContain('"status": "PLANNED"');

  await graphql(`mutation { cancelTransport(id: "${id}") { id } }`);
  await expect.poll(() => resultOf(page)).toContain('"status": "CANCELLED"');
  expect(problems).toEqual([]);
});
