import { expect, test } from 'vitest';
import { ApiError } from '../model/reading.js';
import { carryOut, describeOutcome } from './carry-out.js';

const IDS = Array.from({ length: 900 }, (_, n) => String(n));
const selections = [0, 400, 800].map((from) => ({ ids: IDS.slice(from, from + 400) }));
const all = ({ ids }) => ({ changed: ids.length, refused: 0 });

async function replay(answer, goOn = (_progress) => true) {
  const sent: string[] = [];
  const send = async (selection) => {
    const result = answer(selection, sent.length);
    sent.push(...selection.ids);
    return result;
  };
  const progress = await carryOut({ selections, send, goOn });
  return { sent, ...describeOutcome('replay', IDS.length, progress) };
}

const fail = (status) => {
  throw new ApiError('no', status);
};

test('every job is sent once and in order', async () => {
  expect(await replay(all)).toEqual({ sent: IDS, text: 'Replayed 900 jobs.', clean: true });
});

test.each([
  [() => ({ changed: 5, refused: 0, timedOut: true }), 'will not run later on 495 jobs'],
  [() => ({ changed: 0, refused: 1, reason: 'no', stopped: true }), '1 message stayed dead: no'],
  [
    () => fail('timeout'),
    'Replayed 400 jobs. The request failed: no. It may have been carried out',
  ],
  [() => fail(403), /failed: no\.$/],
])('nothing is sent after a request that ends early: %#', async (second, text) => {
  const outcome = await replay((selection, sent) => (sent === 0 ? all(selection) : second()));
  expect(outcome.sent).not.toContain('800');
  expect(outcome.text).toMatch(text);
  expect(outcome.clean).toBe(false);
});

test('closing the dialog holds back what has not been sent, and the outcome says so', async () => {
  const { text } = await replay(
    () => ({ changed: 399, refused: 0 }),
    ({ answered }) => answered === 0,
  );
  expect(text).toBe(
    'Replayed 399 jobs. 1 job had moved on in the meantime. It stopped before the last 500.',
  );
});
