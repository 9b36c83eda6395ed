import { setTimeout as sleep } from 'node:timers/promises';

/** Polls outside Vitest, where there is no `expect.poll`. Tells whether the condition came true. */
export async function until(condition: () => unknown, timeoutMs: number, intervalMs = 200) {
  const deadline = performance.now() + timeoutMs;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await sleep(intervalMs);
  }
  return true;
}
