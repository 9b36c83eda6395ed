// The comparisons themselves: additions pass, and each kind of break is named.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ts from 'typescript';
import { afterAll, expect, test } from 'vitest';
import { typeBreaks } from './compare-types.js';
import { broken } from './facts.js';
import { breakingChanges } from './schemas.js';

const RELEASED = `
  export interface Policy { attempts?: number; keep?: 'all' | 'latest' }
  export interface Topic<T> { name: string; key(message: T): string }
  export type State = 'waiting' | 'dead';
  export interface Report { owner: string; jobs: { id: string }[] }
  export declare class Jobs {
    private buffers;
    constructor(buffers: string);
    enqueue<T>(topic: Topic<T>, key: string | number, options?: { delay?: number }): Promise<string>;
  }
  export declare class ApiError { constructor(code: string) }
  export declare function on(handler: (report: Report) => void): void;`;

const ADDITIONS = [
  ['an optional field', 'attempts?: number;', 'attempts?: number; commit?: string;'],
  ['a wider input', 'attempts?: number', 'attempts?: number | string'],
  ['another word', "'dead'", "'dead' | 'paused'"],
  ['a field of a result', 'owner: string;', 'owner: string; rate: number;'],
  ['a field of what the library makes', 'name: string;', 'name: string; format: string;'],
  ['an optional parameter', '(code: string)', '(code: string, status?: number)'],
  ['an option', 'delay?: number', 'delay?: number; key?: string'],
  ['a private member', 'private buffers', 'private pool'],
  ['an injected constructor', '(buffers: string)', '(pool: number, clock: Date)'],
];

const BREAKS = [
  ['lib: State is gone', 'type State', 'type Status'],
  ['lib: Policy.attempts is gone', 'attempts?: number;', ''],
  ['lib: Policy.attempts was', 'attempts?:', 'attempts:'],
  ['lib: Policy.commit is required', 'attempts?: number;', 'attempts?: number; commit: string;'],
  ['lib: Policy.keep was', " | 'latest'", ''],
  ['lib: State was', " | 'dead'", ''],
  ['lib: Report.owner was', 'owner: string', 'owner: string | null'],
  ['lib: Report.jobs.id is gone', '{ id: string }', '{ key: string }'],
  ['lib: Jobs.enqueue is gone', 'enqueue<T>', 'private enqueue<T>'],
  ['lib: Jobs.enqueue(key) was', 'string | number', 'string'],
  ['lib: Jobs.enqueue(options).delay is gone', 'delay?: number', 'after?: number'],
  ['lib: Jobs.enqueue needs more arguments', 'options?:', 'options:'],
  ['lib: Jobs.enqueue() was', 'Promise<string>', 'Promise<void>'],
  ['lib: ApiError needs more arguments', '(code: string)', '(code: string, status: number)'],
];

const folder = mkdtempSync(join(tmpdir(), 'waybill-types-'));
afterAll(() => rmSync(folder, { recursive: true }));

const files = new Map(
  [['released', '', ''], ...ADDITIONS, ...BREAKS].map(([title, from, to], index) => {
    const file = join(folder, `${index}.d.ts`);
    writeFileSync(file, RELEASED.replace(from!, to!));
    return [title, file];
  }),
);
const options = { strict: true, lib: ['lib.es5.d.ts'], types: [] };
const program = ts.createProgram([...files.values()], options);
const library = (title: string) => new Map([['lib', files.get(title)!]]);
const breaksOf = (title: string) => typeBreaks(program, library('released'), library(title));

test.each(ADDITIONS)('types may change by %s', (title) => {
  expect(breaksOf(title)).toEqual([]);
});

test.each(BREAKS)('a break is named as "%s"', (message) => {
  expect(breaksOf(message)).toContainEqual(expect.stringContaining(message));
});

test('a lost fact and a new demand are named, and the rest passes', () => {
  const recorded = ['command a', 'flag a --old', 'command a requires --from'];
  const today = ['command a', 'command a requires --to', 'command b', 'command b requires --to'];
  expect(broken(recorded, today)).toEqual(['Lost: flag a --old', 'New: command a requires --to']);
});

test('a schema may gain a field, and may not lose one', () => {
  const [small, large] = ['type Query @key { a: Int }', 'type Query @key { a: Int, b: Int }'];
  expect(breakingChanges(small, large)).toEqual([]);
  expect(breakingChanges(large, small)).toEqual(['Query.b was removed.']);
});
