import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { acceptedNames, acceptingLine } from './accepted.js';
import { findChanges } from './changes.js';
import { compareSchemas, compareStates } from './schema-changes.js';
import { wireSchema } from './wire-schema.js';

const [text, maybe, int] = [z.string(), z.string().optional(), z.int()];
const of = (shape = {}) => z.object({ id: int, ...shape });
const told = (findings) => findings.map((it) => `${it.breaking ? 'FAIL' : 'CARE'} ${it.text}`);
const compare = (before, after) => told(compareSchemas(wireSchema(before), wireSchema(after)));
const matching = (...patterns: RegExp[]) => patterns.map((it) => expect.stringMatching(it));
const states = (state, ...former) => ({
  state: wireSchema(state),
  reads: wireSchema(z.union([state, ...former])),
});

describe.each([
  ['at the top', of],
  ['in a list', (shape) => of({ items: z.array(of(shape).nullable()) })],
  ['in a record', (shape) => z.record(text, of(shape))],
  [
    'in a variant',
    (shape) => z.union([of({ is: z.literal(1) }), of({ is: z.literal(2), ...shape })]),
  ],
  [
    'in a schema that holds itself',
    (shape) => {
      const node = of({ ...shape, next: z.lazy(() => node).optional() });
      return node;
    },
  ],
])('a field %s', (_, around) => {
  // "Change a contract" in docs/messaging.md.
  test.each([
    ['added with a default', [{}, { a: text.default('') }]],
    ['added as optional', [{}, { a: maybe }]],
    ['removed', [{ a: text }, { a: maybe }, {}]],
    ['given another value', [{ a: z.enum(['x']) }, { a: z.enum(['x', 'y']) }]],
    ['widened', [{ a: int }, { a: z.number() }]],
    ['renamed', [{ a: text }, { a: text, b: maybe }, { a: maybe, b: maybe }, { b: text }]],
    [
      'renamed by way of a default',
      [{ a: text }, { a: text, b: text.default('') }, { a: maybe, b: text }, { b: text }],
    ],
    ['renamed, and optional', [{ a: maybe }, { a: maybe, b: maybe }, { b: maybe }]],
  ])('passes each step of being %s', (_, shapes) => {
    const steps = shapes.slice(1).flatMap((it, n) => compare(around(shapes[n]), around(it)));
    expect(steps.filter((it) => /^FAIL|If that is a rename/.test(it))).toEqual([]);
  });

  test.each([
    ['renamed at once', { a: text }, { b: text }, /^FAIL field "\S*b": the new schema refuses its/],
    ['dropped while it is required', { a: text, b: maybe }, { b: text }, /^FAIL.*a".*optional/],
    ['made required with no other leaving', { a: maybe }, { a: text }, /^FAIL.*its absence/],
    [
      'made required as one of another type leaves',
      { a: int.optional(), b: maybe },
      { b: text },
      /^FAIL/,
    ],
    [
      'at the end of its rename',
      { a: maybe, b: maybe },
      { b: text },
      /^CARE.*b": it is now required/,
    ],
    [
      'optional, and renamed at once',
      { a: maybe },
      { b: maybe },
      /^CARE.*a" is gone, and "\S*b" is new/,
    ],
    ['renamed with its default', { a: int.default(0) }, { b: int.default(0) }, /^CARE.*is gone/],
  ])('is reported when it is %s', (_, before, after, words) => {
    expect(compare(around(before), around(after))).toContainEqual(expect.stringMatching(words));
  });
});

describe("a process's state", () => {
  const [old, renamed] = [of({ note: text }), of({ remark: text })];
  const converted = old.transform(({ id, note }) => ({ id, remark: note }));
  const change = (before, after) => told(compareStates(before, after));

  test('may not rename a required field', () => {
    expect(change(states(old), states(renamed))).toEqual(
      matching(/^FAIL field "remark": .*absence.*been "note".*formerStates/),
    );
    expect(change(states(of({ note: maybe, remark: maybe })), states(renamed))).toEqual(
      matching(/^FAIL field "remark"/),
    );
  });

  // "Change a process while some are running" in docs/jobs.md.
  test('passes each step of a change', () => {
    expect(change(states(old), states(old.extend({ n: int.default(0) })))).toEqual([]);
    expect(change(states(old), states(renamed, converted))).toEqual(matching(/^CARE.*deploy/));
    expect(change(states(renamed, converted), states(renamed, converted))).toEqual([]);
    expect(change(states(renamed, converted), states(renamed))).toEqual(matching(/^CARE a former/));
  });

  test('is not saved by a former state of another shape', () => {
    expect(change(states(old), states(renamed, of({ note: int })))).toEqual(matching(/^FAIL/));
  });

  test('is warned of an optional field with a new name, which no former state would see', () => {
    const [before, after] = [of({ note: maybe }), of({ remark: maybe })];
    expect(change(states(before), states(after, before))).toEqual(
      matching(/^CARE.*"note" is gone/),
    );
  });
});

describe('what a service stores', () => {
  const schema = wireSchema(of());
  const timer = { name: 'expire', type: 'process:pay:timer:expire', schema };
  const source = { name: 'remind', formerNames: [] };
  const catalog = ({ name = 'shop', id, declared = id ?? name, ...parts }: any = {}) => {
    const one = (base, more) => (more === null ? [] : [{ service: name, ...base, ...more }]);
    const job = { type: 'remind', formerNames: ['ping'], schema, cursor: wireSchema(int) };
    return {
      services: [{ name, id, port: 4001, declared: { name, id: declared } }],
      topics: [],
      publishers: [],
      consumers: one({ topic: 'orders', group: `${declared}-orders` }, parts.consumer),
      jobs: one(job, parts.job),
      processes: one(
        { name: 'pay', ...states(of()), timers: [timer], sources: [source] },
        parts.process,
      ),
    };
  };
  const change = (after) => findChanges(catalog(), catalog(after));

  test.each([
    ['it has a new name', { name: 'store' }, 'shop', /rename service/],
    ['only its folder has', { name: 'store', declared: 'shop' }, 'shop', /it is gone/],
    ['only its module has', { declared: 'store' }, 'shop', /Add id: 'shop'/],
    ['a group changes', { consumer: { group: 'g' } }, 'orders', /from shop-orders to g/],
    ['a topic loses its handler', { consumer: null }, 'orders', /wait in the inbox/],
    [
      'a job type goes with a rename',
      { name: 'store', id: 'shop', job: null },
      'remind',
      /no handler/,
    ],
    ['a cursor changes', { job: { cursor: wireSchema(text) } }, 'remind', /its cursor, the value/],
    ['a cursor goes', { job: { cursor: undefined } }, 'remind', /start again/],
    ['a process goes', { process: null }, 'pay', /^Process "pay" of shop: it is gone/],
    ['a step goes', { process: { sources: [] } }, 'remind', /no step for "remind"/],
    ['a timer goes', { process: { timers: [] } }, timer.type, /^Timer "expire".*gone/],
    [
      "a timer's payload changes",
      { process: { timers: [{ ...timer, schema: wireSchema(of({ n: int })) }] } },
      timer.type,
      /field "n"/,
    ],
  ])('is at risk when %s, unless a commit accepts that', (_, after, name, words) => {
    expect(change(after)).toEqual([{ name, breaking: true, text: expect.stringMatching(words) }]);
    expect(acceptedNames(`Subject\r\n\r\n${acceptingLine(['x', name])}\r\n`)).toEqual(['x', name]);
  });

  test('is safe under a new name with the old id, and where a factory gives the name', () => {
    expect(change({ name: 'store', id: 'shop' })).toEqual([]);
    expect(change({ declared: null })).toEqual([]);
  });

  // "Rename a job type" in docs/jobs.md.
  test("passes each step of a job type's rename, also if a process takes that job", () => {
    const step = (formerNames) => ({
      job: { type: 'nudge', formerNames },
      process: { sources: [{ name: 'nudge', formerNames }] },
    });
    expect(change(step(['remind', 'ping']))).toEqual([]);
    expect(told(findChanges(catalog(step(['remind'])), catalog(step([]))))).toEqual(
      matching(/^CARE.*"remind" has left formerNames/),
    );
  });
});
