import { expect, test } from 'vitest';
import { measureDelays } from './delays.js';

let n = 0;

/** Its one job is stored a second after it is sent. */
const journey = (key: string, sent: number, ended: number, burst?: string) => {
  const [sentAt, endedAt] = [sent * 1000, ended * 1000];
  const stop = {
    type: 'message:input',
    storedAt: sentAt + 1000,
    endedAt,
    failedAttempts: 0,
    suspect: false,
    error: null,
  };
  return { key, n: n++, burst, sentAt, acknowledgedAt: sentAt, endedAt, stops: [stop] };
};
const fault = (kind: string, from: number, to: number) => ({
  kind,
  at: from,
  from: from * 1000,
  to: to * 1000,
});

test('a recovery ends when all from before the end has arrived, and names the faults in its way', () => {
  const journeys = [journey('key-50', 9, 30), journey('key-51', 11, 40)];
  const faults = [
    fault('kill', 5, 10),
    fault('freeze', 8, 12),
    fault('poison', 20, 25),
    fault('poison', 21, 22),
  ];

  const [kill, freeze] = measureDelays(journeys, faults, () => 0).timeline;

  expect(kill!.recovery).toEqual({
    seconds: 20,
    calmSeconds: 13,
    alongside: ['freeze', 'poison', 'poison'],
  });
  expect(freeze!.recovery).toMatchObject({ seconds: 28, calmSeconds: 23 });
});

test("a burst's own queue is told apart from the wait of the other keys", () => {
  const burst = [10, 50, 60].map((ended) => journey('hot-key-2', 1, ended, 'hot-key'));
  const journeys = [...burst, journey('key-50', 20, 23)];

  const { delays, timeline } = measureDelays(journeys, [fault('hot-key', 1, 2)], () => 97);

  expect(timeline).toMatchObject([
    { seconds: 59, meanwhile: { p99: 3 }, recovery: { seconds: 0 } },
  ]);
  expect(delays.map(({ of, slowest }) => [of, slowest.seconds])).toEqual([
    ['ordinary keys', 3],
    ['hot key', 59],
  ]);
  expect(delays[1]!.slowest.legs).toMatchObject([
    { seconds: 1 },
    {
      seconds: 58,
      busy: 97,
      faults: ['hot-key'],
      job: { ahead: 2, behindSeconds: 48, longestStandstill: 40 },
    },
  ]);
});
