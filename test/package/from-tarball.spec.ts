// From the packed template to a running shop, which passes a workspace's own checks.
import { expect, it } from 'vitest';
import { $, followTutorial, read } from '../scaffold/tutorial.js';

followTutorial();

it.concurrent.each(['lint', 'typecheck', 'test'])('passes npm run %s', async (script) => {
  const { exitCode, all } = await $({ reject: false })`npm run ${script}`;
  expect(exitCode, all).toBe(0);
});

it.concurrent('has a lock file that npm 10 accepts', async () => {
  expect(JSON.parse(await read('package-lock.json')).name).toBe('my-shop');
  const { stdout } = await $`npx --yes npm@10.8.2 ci --dry-run --ignore-scripts --loglevel=error`;
  expect(stdout).toMatch(/added \d+ packages|up to date/);
});
