import { expect, test } from 'vitest';
import { describeError } from './errors.js';

const circular = new Error('again');
circular.cause = circular;

test.for([
  ['text', 'text'],
  [{ code: 7 }, '{ code: 7 }'],
  [new RangeError(), 'RangeError'],
  [new Error('fetch failed', { cause: new Error('refused') }), 'fetch failed: refused'],
  [new Error('Query: refused', { cause: new Error('refused') }), 'Query: refused'],
  [new AggregateError([new Error('refused')]), 'refused'],
  [Object.assign(new Error(), { message: ['a', 'b'], cause: 'c' }), "[ 'a', 'b' ]: c"],
  [circular, 'again'],
])('case %# is described as one line', ([error, line]) => {
  expect(describeError(error)).toBe(line);
});
