import { expect, it, vi } from 'vitest';
import { Api } from './api.js';
import { runDemo } from './demo.js';

it.each([
  [401, 'UNAUTHENTICATED'],
  [200, 'FORBIDDEN'],
])('says once that it needs a token, and stops, at %i %s', async (status, code) => {
  const errors = [{ message: 'No', extensions: { code } }];
  const fetch = vi
    .spyOn(globalThis, 'fetch')
    .mockResolvedValue(Response.json({ errors }, { status }));
  await expect(runDemo(new Api('http://127.0.0.1/graphql'))).rejects.toThrow(
    /need a token.*API_TOKEN/,
  );
  expect(fetch).toHaveBeenCalledOnce();
});
