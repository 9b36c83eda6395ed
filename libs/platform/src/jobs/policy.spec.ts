import { expect, test } from 'vitest';
import { resolvePolicy, type Policy } from './policy.js';

test('the defaults', () => {
  const common = {
    attempts: 10,
    backoff: { initialMs: 1000, maxMs: 300_000 },
    whenExhausted: 'block',
    whenInvalid: 'block',
    timeoutMs: 30_000,
    keep: 'all',
    commit: 'own',
    priority: 0,
    history: true,
  };
  expect(resolvePolicy('A.b', {}, false)).toEqual({ ...common, concurrency: 100, batch: 1 });
  expect(resolvePolicy('A.b', {}, true)).toEqual({ ...common, concurrency: 4, batch: 500 });
});

test('attempts may be endless, and a long first wait raises the limit with it', () => {
  expect(
    resolvePolicy('A.b', { attempts: Infinity, backoff: { initial: '1h' } }, false),
  ).toMatchObject({
    attempts: Infinity,
    backoff: { initialMs: 3_600_000, maxMs: 3_600_000 },
  });
});

test.for([
  [{ attempts: 1.5 }, 'attempts'],
  [{ timeout: 5000 }, 'timeout'],
  [{ timeout: 'soon' }, 'timeout'],
  [{ timeout: '0s' }, 'timeout'],
  [{ timeout: '25d' }, 'timeout'],
  [{ concurrency: 0 }, 'concurrency'],
  [{ rateLimit: { jobs: 5 } }, 'rateLimit.per'],
  [{ limit: { jobs: 5, per: '1s' } }, 'expected a limit from defineLimit'],
  [{ priority: 1 }, 'but no "limit"'],
  [{ limit: { name: 'a', jobs: 5, per: '1s' }, rateLimit: { jobs: 5, per: '1s' } }, 'Keep one'],
  [{ whenExhausted: 'drop' }, 'whenExhausted'],
  [{ retries: 3 }, 'retries'],
] as const)('%j is refused, naming the handler and the field', ([policy, field]) => {
  expect(() => resolvePolicy('A.b', policy as Policy, true)).toThrow(
    new RegExp(`policy of A.b is invalid.*${field}`, 's'),
  );
});
