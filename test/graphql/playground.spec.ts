import { SignJWT } from 'jose';
import { expect, onTestFinished, test } from 'vitest';
import { openBrowser } from '../support/browser.js';
import { startLibrary } from './fixtures/apps.js';
import { resultOf, runExample, textOf } from './fixtures/playground.js';

test('the token in the Headers pane serves queries and subscriptions', async () => {
  const AUTH_SECRET = 'a secret of at least thirty-two characters';
  const token = await new SignJWT({ iss: 'issuer', aud: 'api', scope: 'books:watch' })
    .setExpirationTime('10m')
    .setProtectedHeader({ alg: 'HS256' })
    .sign(Buffer.from(AUTH_SECRET));
  const headers = { Authorization: `Bearer ${token}` };
  const library = await startLibrary(
    { AUTH_MODE: 'jwt', AUTH_SECRET, AUTH_ISSUER: 'issuer', AUTH_AUDIENCE: 'api' },
    headers,
  );
  const [id] = await library.addBooks(1);
  const examples = `
    # Stays text: </script>
    query Books { books { nodes { ...Title } } }
    fragment Title on Book { title }
    subscription Watch { bookUpdated(id: "${id}") { ...Title } }`;
  const { url } = await library.startGateway({}, { 'apps/books/examples.graphql': examples });
  const { page, problems, close } = await openBrowser();
  onTestFinished(close);
  await page.goto(url);

  await runExample(page, 'Books');
  expect(await textOf(page, '.graphiql-query-editor')).toContain('# Stays text: </script>');
  await expect.poll(() => resultOf(page)).toContain('UNAUTHENTICATED');

  for (const name of ['Books', 'Watch']) {
    await page.getByRole('tab', { name }).click();
    await page.getByRole('button', { name: 'Headers' }).click();
    await page.locator('.graphiql-editor-tool .view-lines:visible').click();
    await page.keyboard.press('ControlOrMeta+A');
    await page.keyboard.insertText(JSON.stringify(headers));
    await expect
      .poll(() => page.evaluate(`localStorage.getItem('graphiql:headers')`))
      .toContain(token);
    await runExample(page, name);
    await expect.poll(() => resultOf(page)).toMatch(new RegExp(`"book(s|Updated)".*Title ${id}`));
  }
  expect(problems).toEqual([]);
});
