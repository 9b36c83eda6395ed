// A service that is stopped during its first join must not go on to consume.
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Inbox } from '../../../libs/platform/src/kafka/inbox/inbox.js';
import {
  outsider,
  range,
  recorder,
  SHORT_SESSION,
  startReady,
  step,
  stepTopic,
  testService,
} from './support.js';

test('no handler runs afterwards, and the process exits', async () => {
  const kafka = outsider();
  const topic = stepTopic();
  const { controller, seen } = recorder(topic);
  const service = await testService({ controllers: [controller], env: SHORT_SESSION });
  const first = await startReady(service);

  // A member that is busy storing holds the rebalance open, and with it the newcomer's join.
  let release;
  const store = vi.spyOn(first.app.get(Inbox), 'store');
  store.mockReturnValueOnce(new Promise((_, reject) => (release = reject)));
  await kafka.send(
    topic.name,
    range(20).map((key) => step(`k${key}`, 0)),
  );
  await expect.poll(() => store).toHaveBeenCalled();

  const env = { ...SHORT_SESSION, PORT: '0', AUTH_MODE: 'open', LOG_LEVEL: 'silent' };
  const newcomer = execa(
    'node',
    ['tools/bin/run.mjs', 'test/guarantees/kafka/joining-service.ts'],
    {
      env: { ...env, TOPIC: topic.name, SERVICE: service.name, DATABASE_URL: service.databaseUrl },
      reject: false,
    },
  );
  onTestFinished(() => void newcomer.kill('SIGKILL'));
  const groupId = `${service.name}-${topic.name}-consumer-group`;
  await expect
    .poll(async () => (await kafka.admin((it) => it.describeGroups([groupId]))).groups[0], {
      interval: 200,
    })
    .toMatchObject({ state: 'PreparingRebalance', members: { length: 2 } });

  process.kill(newcomer.pid, 'SIGTERM');
  expect(await newcomer).toMatchObject({ exitCode: 0, stdout: '' });

  release(new Error('try again'));
  await expect.poll(() => seen.length).toBe(20);
});
