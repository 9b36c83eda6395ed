import { randomBytes, randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { FAULTS } from '../../apps/simulator/src/routing-server.js';
import { PLAN, planFor, pointAt, REPORT } from '../sample/freight.js';
import { sharedStack, type TestStack } from '@app/cli/testing';
import { spansOf } from '../support/trace-receiver.js';

let stack: TestStack;
beforeAll(async () => void (stack = await sharedStack()));

async function traced(query: string, input: object) {
  const traceId = randomBytes(16).toString('hex');
  const response = await fetch(stack.graphqlUrl, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      traceparent: `00-${traceId}-${'1'.repeat(16)}-01`,
    },
    body: JSON.stringify({ query, variables: { input } }),
  });
  const { data, errors }: any = await response.json();
  expect(errors).toBeUndefined();
  return { traceId, data };
}

/** Each span of a trace, behind its ancestors. */
async function pathsOf(traceId: string) {
  const spans = await spansOf(process.env.E2E_TRACES_URL!, traceId);
  const path = (id?: string): string[] => {
    const span = spans.find(({ spanId }) => spanId === id);
    return span ? [...path(span.parentSpanId), `${span.service} ${span.name}`] : [];
  };
  return spans.map(({ spanId }) => path(spanId).join(' > '));
}

test('one trace runs from a mutation through Kafka to the jobs of other services, and into their logs', async () => {
  const plan = planFor(randomUUID());
  const noRoute = FAULTS.find(({ status }) => status === 400)!;
  Object.assign(plan.stops.at(-1)!, noRoute.destination);
  const planned = await traced(PLAN, plan);
  const mutation = 'gateway POST /graphql > transports POST /graphql';
  await expect
    .poll(() => pathsOf(planned.traceId), { interval: 200 })
    .toEqual(
      expect.arrayContaining([
        `${mutation} > transports publish:transports`,
        `${mutation} > telemetry message:transports`,
        `${mutation} > eta message:transports`,
      ]),
    );

  const { traceId } = await traced(REPORT, [pointAt(plan.vehicleId, 1, 8)]);
  await expect
    .poll(() => pathsOf(traceId), { interval: 200 })
    .toContain(
      'gateway POST /graphql > telemetry POST /graphql > telemetry message:gps > ' +
        'eta message:positions > eta eta.refresh',
    );
  const logged = async () =>
    (await stack.logs())
      .split('\n')
      .filter((line) => line.includes(traceId))
      .map((line) => JSON.parse(line.slice(line.indexOf('{'))));
  await expect.poll(logged, { interval: 200 }).toContainEqual(
    expect.objectContaining({
      message: expect.stringContaining('Dead-lettered'),
      traceId,
      jobId: expect.any(String),
      group: planned.data.planTransport.id,
    }),
  );
});
