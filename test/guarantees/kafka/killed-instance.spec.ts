// A killed instance's origins and partitions move when its leases end, and do not wait for Kafka's
// session to. A short pause costs an instance nothing.
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { AppIdentity, Metrics } from '@app/platform/app';
import { GroupMember } from '../../../libs/platform/src/kafka/groups/group-member.js';
import { KafkaSettings } from '../../../libs/platform/src/kafka/kafka-settings.js';
import { Environment } from '../../../libs/platform/src/settings/environment.js';
import { outsider, range, recorder, startReady, step, stepTopic, testService } from './support.js';

// No test outlasts this session, so only the other instances can end it.
const LONG_SESSION = { KAFKA_SESSION_TIMEOUT: '10m', KAFKA_MAX_POLL_INTERVAL: '10m' };
const kafka = outsider();

/** A service with one instance in a process of its own, whose leases are the default ones. */
async function setUp() {
  const topic = stepTopic();
  await kafka.createTopic(topic.name, 4);
  const { controller, seen } = recorder(topic);
  const service = await testService({ controllers: [controller], env: LONG_SESSION });
  const env = {
    PORT: '0',
    AUTH_MODE: 'open',
    LOG_LEVEL: 'silent',
    DATABASE_URL: service.databaseUrl,
  };
  const victim = execa('node', ['tools/bin/run.mjs', 'test/guarantees/kafka/joining-service.ts'], {
    env: { ...env, ...LONG_SESSION, TOPIC: topic.name, SERVICE: service.name },
    reject: false,
  });
  onTestFinished(() => void victim.kill('SIGKILL'));

  const ids = [topic.name, 'job-origins'].map((name) => `${service.name}-${name}-consumer-group`);
  const groups = async () => (await kafka.admin((it) => it.describeGroups(ids))).groups;
  const settled = (length: number) =>
    expect
      .poll(groups, { interval: 200 })
      .toMatchObject(ids.map(() => ({ state: 'Stable', members: { length } })));

  async function expectAllKeysToMove() {
    await kafka.send(
      topic.name,
      range(20).map((key) => step(`k${key}`, 0)),
    );
    await expect.poll(() => seen.length).toBe(20);
    await settled(1);
  }
  return { service, victim, groups, settled, expectAllKeysToMove };
}

test('an instance keeps all through a pause of two seconds, and loses all when it is killed', async () => {
  const { service, victim, groups, settled, expectAllKeysToMove } = await setUp();
  await settled(1);
  const survivor = await startReady(service);
  const sql = (text: string) => survivor.dataSource.query(text);
  await settled(2);
  const shares = 'SELECT count(owner)::int FROM waybill.lease GROUP BY owner';
  await expect.poll(() => sql(shares)).toEqual([{ count: 50 }, { count: 50 }]);
  const state = async () => ({
    leases: await sql('SELECT owner, epoch FROM waybill.lease ORDER BY origin'),
    members: (await groups())
      .flatMap((it) => it.members.map(({ memberId }) => memberId))
      .toSorted(),
  });
  const before = await state();
  const silence = async () => {
    const [{ seconds }] = await sql(`
      SELECT 3.5 - date_part('epoch', expires_at - now()) AS seconds FROM waybill.instance
      WHERE id LIKE '%-${victim.pid}-%'`);
    return seconds;
  };

  process.kill(victim.pid, 'SIGSTOP');
  await expect.poll(silence).toBeGreaterThan(2);
  process.kill(victim.pid, 'SIGCONT');
  await expect.poll(silence).toBeLessThan(1);
  expect(await state()).toEqual(before);

  victim.kill('SIGKILL');
  await expectAllKeysToMove();
  await expect.poll(survivor.origins).toHaveLength(100);
});

test('the replacement of a service’s only instance does not wait for its session either', async () => {
  const { service, victim, settled, expectAllKeysToMove } = await setUp();
  await settled(1);

  victim.kill('SIGKILL');
  await service.start();

  await expectAllKeysToMove();
});

test('a dead member is put out even if its leases end while the survivor is between sessions', async () => {
  const topic = stepTopic();
  await kafka.createTopic(topic.name, 4);
  const { KAFKA_BROKERS } = process.env;
  const settings = new KafkaSettings(new Environment({ KAFKA_BROKERS, ...LONG_SESSION }));
  const identities = range(2).map(() => new AppIdentity('members'));
  const [dead, survivor] = identities.map((identity): any => {
    const member = new GroupMember({ topic, settings, identity, metrics: new Metrics() });
    onTestFinished(() => member.stop());
    member.start();
    return member;
  });
  await expect.poll(() => survivor.roster.instances.size).toBe(2);
  // With its connections closed, it cannot say that it leaves.
  dead.current.session.close();
  await dead.stop();

  survivor.restart(new Error('A failure'));
  await expect.poll(() => survivor.problem(), { interval: 5 }).toBe('A failure');

  const partitionsAfterReadingLeases = () => {
    survivor.evict(new Set([identities[0].instanceId]));
    return survivor.assigned().size;
  };
  await expect.poll(partitionsAfterReadingLeases).toBe(4);
});
