import { expect, it } from 'vitest';
import { parseServices } from './services.js';

it('lists the services in the order of the file', () => {
  expect(parseServices('{ "order-desk": { "port": 4002 }, "billing": { "port": 4001 } }')).toEqual([
    { name: 'order-desk', port: 4002 },
    { name: 'billing', port: 4001 },
  ]);
});

it.each([
  ['{ "a": { "port": 4001 }, }', /not valid JSON/],
  ['{ "Billing": { "port": 4001 } }', /Billing/],
  ['{ "a": { "port": "4001" } }', /a\.port/],
  ['{ "a": { "port": 4001 }, "b": { "port": 4001 } }', /"b" has the name or the port of a/],
  ['{ "a": { "port": 4001, "path": ["/a"] } }', /Unrecognized key: "path"\s+→ at a/],
  ['{ "a": { "port": 4001, "paths": "/a" } }', /a\.paths/],
  ['{ "a": { "port": 4001, "paths": ["/a"], "paths": [] } }', /"a.paths" a second time/],
  ['{ "a": { "port": 4001 },\n"a": { "port": 4002 } }', /"a" a second time, on line 2/],
  ['{ "a": { "port": 4000 } }', /port of gateway/],
])('refuses %s', (text, message) => {
  expect(() => parseServices(text)).toThrow(message);
});
