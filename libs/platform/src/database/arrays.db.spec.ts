import fc from 'fast-check';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { textArray } from './arrays.js';

test('Postgres reads any array of text as it was written', async () => {
  const client = new pg.Client(process.env.POSTGRES_URL);
  await client.connect();
  onTestFinished(() => client.end());
  const text = fc.string({ unit: 'binary' }).filter((it) => !it.includes('\0'));
  const arrays = fc.array(fc.option(fc.oneof(text, fc.constantFrom('NULL', '"\\', '{,}'))));

  await fc.assert(
    fc.asyncProperty(arrays, async (values) => {
      const { rows } = await client.query('SELECT unnest($1::text[]) AS it', [textArray(values)]);
      expect(rows.map(({ it }) => it)).toEqual(values);
    }),
    { seed: 1, examples: [[[]]] },
  );
});
