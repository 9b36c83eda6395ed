// `fairBy` holds through the inbox: a message's tenant is stored with its job.
import { expect, test } from 'vitest';
import { gate } from '../jobs/support.js';
import {
  countRows,
  outsider,
  range,
  recorder,
  startReady,
  step,
  stepTopic,
  testService,
} from './support.js';

test("a tenant's message does not wait behind the keys of another", async () => {
  const topic = stepTopic(1);
  const [stored, tenantOf] = [gate(), (tenant: string) => ({ headers: { tenant } })];
  const { controller, seen } = recorder(topic, () => stored.opened, {
    fairBy: (it, { headers }) => (it.key === 'odd' ? { not: 'text' } : headers.tenant),
    policy: { concurrency: 1 },
  });
  const instance = await startReady(await testService({ controllers: [controller] }));

  await outsider().send(topic.name, [
    ...range(3000).map((n) => step(`large${n}`, 0, tenantOf('large'))),
    step('small', 0, tenantOf('small')),
    step('odd', 0),
  ]);
  await expect.poll(() => countRows(instance, 'job')).toBe(3002);
  stored.open();

  await expect.poll(() => seen.some(({ key }) => key === 'small')).toBe(true);
  expect(seen.findIndex(({ key }) => key === 'small')).toBeLessThan(1000);
  await expect
    .poll(() => instance.dataSource.query('SELECT error FROM waybill.job WHERE error IS NOT NULL'))
    .toEqual([
      { error: expect.stringMatching(/"fairBy" of ".*" failed.*must be text or a number/) },
    ]);
});
