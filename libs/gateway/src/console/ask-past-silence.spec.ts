import { afterEach, expect, test, vi } from 'vitest';
import { askPastSilence } from './ask-past-silence.js';

afterEach(() => void vi.useRealTimers());

test('a slow search is sent to another instance only once its own is known to be down', async () => {
  vi.useFakeTimers();
  const down = new Set<string>();
  const send = vi.fn((_, { among }) =>
    among[0] === 'frozen' ? new Promise(() => undefined) : Promise.resolve(among[0]),
  );
  const instances: any = {
    candidates: () => ['frozen', 'well'],
    isDown: (it) => down.has(it),
    send,
  };
  const answer = askPastSilence(instances, 'desk', {
    method: 'POST',
    path: '/ops/sets',
    repeatable: true,
  });

  await vi.advanceTimersByTimeAsync(4000);
  expect(send).toHaveBeenCalledOnce();
  down.add('frozen');
  await vi.advanceTimersByTimeAsync(1000);
  expect(await answer).toBe('well');
  expect(send.mock.calls[0][1].signal.aborted).toBe(true);
});
