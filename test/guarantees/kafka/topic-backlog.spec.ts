// A service can tell a message that was never sent from one that has not reached its handler yet.
import { TopicBacklog } from '@app/platform/kafka';
import { expect, test, vi } from 'vitest';
import { Admin } from '../../../libs/platform/src/kafka/client/admin.js';
import { Inbox } from '../../../libs/platform/src/kafka/inbox/inbox.js';
import { gate } from '../jobs/support.js';
import {
  countRows,
  outsider,
  recorder,
  startReady,
  step,
  stepTopic,
  testService,
} from './support.js';

test('a key is clear only once its messages have been read and handled', async () => {
  const [topic, storing, handling] = [stepTopic(), gate(), gate()];
  const { controller, of } = recorder(topic, () => handling.opened);
  const instance = await startReady(await testService({ controllers: [controller] }));
  const [backlog, inbox] = [instance.app.get(TopicBacklog), instance.app.get(Inbox)];
  expect(await backlog.isClear(topic, 'a')).toBe(true);

  const store = inbox.store.bind(inbox);
  vi.spyOn(inbox, 'store').mockImplementation((...args) =>
    storing.opened.then(() => store(...args)),
  );
  await outsider().send(topic.name, [step('a', 1)]);
  const looks = vi.spyOn(Admin.prototype, 'committed');
  const whileUnread = backlog.isClear(topic, 'a');
  await expect.poll(() => looks.mock.calls.length).toBeGreaterThan(1);
  storing.open();

  expect(await whileUnread).toBe(false);
  await expect.poll(() => countRows(instance, 'job')).toBe(1);
  await expect.poll(() => backlog.isClear(topic, 'b')).toBe(true);
  handling.open();
  await expect.poll(() => backlog.isClear(topic, 'a')).toBe(true);
  expect(of('a')).toEqual([1]);
});
