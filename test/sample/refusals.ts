import { PLAN, planFor, pointAt, REPORT } from './freight.js';

/** Plan it first. */
export const busy = { ...planFor('truck-7'), reference: 'BUSY-1' };
const [first, second] = busy.stops;
const plan = (change: object) => [PLAN, { input: { ...planFor('free'), ...change } }] as const;

/** The cause that is named, the query and its variables. */
export const REFUSALS = [
  [
    /"input.stops\[1\].plannedAt".*2026-02-30 does not exist/,
    ...plan({ stops: [first, { ...second, plannedAt: '2026-02-30T08:00:00Z' }] }),
  ],
  [
    /^input.stops\[1\].plannedAt: Must not be before the previous/,
    ...plan({ stops: [second, first] }),
  ],
  [
    /^input.vehicleId: "truck-7" has the unfinished transport "BUSY-1" \(\w{8}-/,
    ...plan({ vehicleId: 'truck-7' }),
  ],
  [/^input.reference: "BUSY-1" has another plan/, ...plan({ reference: 'BUSY-1' })],
  [/^input.stops: .*<=100 /, ...plan({ stops: Array(101).fill(first) })],
  [/^input.stops: At most 100 /, ...plan({ stops: Array(1001).fill(first) })],
  [/^input: At most 1000 /, REPORT, { input: Array(1001).fill(pointAt('v', 0, 0)) }],
  [/^first: .*<=100$/, '{ transports(first: 101) { nodes { id } } }', {}],
  [/^first: At most 100 /, '{ transports(first: 1001) { nodes { id } } }', {}],
  [
    /^first: At most 100 /,
    'query ($n: Int) { transports(first: $n) { nodes { positions { lat } } } }',
    { n: 900 },
  ],
  [/^first: At most 100 /, 'query ($n: Int = 2000) { transports(first: $n) { nodes { id } } }', {}],
  [
    /^input.stops: At most 100 /,
    `mutation ($stops: [StopInput!] = [${'{}'.repeat(1001)}]) {
      planTransport(input: { reference: "A", vehicleId: "a", stops: $stops }) { id }
    }`,
    {},
  ],
  [/cost limit/, '{ transports(first: 100) { nodes { positions(last: 1000) { lat } } } }', {}],
  [/^id: .*transportByReference/, 'mutation { cancelTransport(id: "ORDER-1") { id } }', {}],
  [/^id: .*transportByReference/, '{ transport(id: "ORDER-1") { stops { eta } } }', {}],
] as const;
