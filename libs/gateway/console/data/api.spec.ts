import { afterEach, expect, test, vi } from 'vitest';
import { call } from './api.js';

afterEach(() => vi.unstubAllGlobals());

test('reads that hang leave some of the six connections for finding out what is down', async () => {
  const sent: string[] = [];
  let thaw;
  const thawed = new Promise((resolve) => (thaw = resolve));
  vi.stubGlobal('sessionStorage', { getItem: () => null });
  vi.stubGlobal('fetch', (url) => {
    sent.push(url.split('/').at(-1));
    return thawed.then(() => Response.json('answer'));
  });
  const many = (read) => Array.from({ length: 10 }, (_, n) => read(`service-${n}`));

  const views = many((service) => call(`${service}/group`));
  await vi.waitFor(() => expect(sent).toContain('group'));
  const statuses = many((service) => call(`${service}/status`, { purpose: 'status' }));
  const gateway = call('services', { purpose: 'gateway' });

  await vi.waitFor(() =>
    expect(sent.toSorted()).toEqual(['group', 'group', 'group', 'services', 'status', 'status']),
  );
  thaw();
  expect(await Promise.all([...views, ...statuses, gateway])).toEqual(Array(21).fill('answer'));
});
