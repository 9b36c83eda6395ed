// Every way to sign in to Kafka, each with no more permissions than the manual lists.
// connections.spec.ts runs these, so that one broker serves both.
import { expect, onTestFinished, test } from 'vitest';
import { describeCluster } from '../../../libs/platform/src/kafka/admin/describe-cluster.js';
import { sendRaw } from '../../../libs/platform/src/kafka/client/send-raw.js';
import { Topics } from '../../../libs/platform/src/kafka/topics.js';
import { leastPermissions, type startSecuredBroker } from './secured-broker.js';
import { health, metric, outsider, range, recorder, startReady } from './support.js';
import { stepTopic, testService } from './support.js';

type Broker = Awaited<ReturnType<typeof startSecuredBroker>>;

export function testSigningIn(broker: () => Broker) {
  /** A service that reads what it publishes. Unless `user` is given, it signs in by its name. */
  async function permittedService({ user = '', ...options } = {} as Record<string, any>) {
    const topic = stepTopic();
    const { controller, of, seen } = recorder(topic);
    const service = await testService({
      controllers: [controller],
      publishes: [topic],
      ...options,
    });
    await broker().allow(user || service.name, [
      ...leastPermissions(service.name, [topic.name], [topic.name]),
      ...[topic.name, 'job-origins'].map((name) => `Create on topic "${name}"`),
    ]);
    const publish = ({ dataSource, outbox }, n: number, keys = ['a']) =>
      dataSource.transaction(async (tx) => {
        for (const key of keys) await outbox.publish(tx, topic, { key, n });
      });
    return { service, topic, of, seen, publish };
  }

  const problems = async (instance) => Object.values((await health(instance)).checks).join('\n');

  const password = (mechanism: string) => ({
    ...broker().overSasl,
    KAFKA_SASL_MECHANISM: mechanism,
    KAFKA_SASL_USERNAME: 'service',
    KAFKA_SASL_PASSWORD: 'secret',
  });

  test.each([
    ['PLAIN', 'service', () => password('plain')],
    ['SCRAM-SHA-256', 'service', () => password('scram-sha-256')],
    ['SCRAM-SHA-512', 'service', () => password('SCRAM-SHA-512')],
    ['a client certificate', 'CN=localhost', () => broker().withCertificate],
  ])('a service signs in with %s', async (name, user, env) => {
    if (name.startsWith('SCRAM')) {
      await broker().addScramUser(user, 'secret', name.endsWith('256') ? 256 : 512);
    }
    const { service, of, publish } = await permittedService({ user });
    await publish(await startReady(service, env()), 1);
    await expect.poll(() => of('a')).toEqual([1]);
  });

  test('a mistake in signing in is named', async () => {
    const [client, certificate] = [broker().asClient('anyone'), broker().withCertificate];
    const mistakes = [
      [{ ...password('plain'), KAFKA_SASL_PASSWORD: 'wrong' }, /Invalid username or password/],
      [{ ...password('scram-sha-512'), KAFKA_SASL_PASSWORD: 'wrong' }, /invalid credentials/],
      [{ ...password('plain'), KAFKA_TLS_CA_FILE: '' }, /self-signed certificate/],
      [{ ...certificate, KAFKA_TLS_CERT_FILE: '', KAFKA_TLS_KEY_FILE: '' }, /certificate/],
      [{ ...client, KAFKA_OAUTH_CLIENT_SECRET: 'wrong' }, /answered 401, with invalid_client/],
      [{ ...client, KAFKA_OAUTH_AUDIENCE: 'other' }, /did not accept the token.*invalid_token/],
    ] as const;
    const service = await testService({});
    for (const [env, problem] of mistakes) {
      const refused = await service.start(env);
      await expect.poll(async () => (await health(refused)).checks.topics).toMatch(problem);
      await refused.stop();
    }
    const noSource = { ...broker().overSasl, KAFKA_SASL_MECHANISM: 'oauthbearer' };
    await expect(service.start(noSource)).rejects.toThrow(/needs KAFKA_OAUTH_TOKEN_URL/);
  });

  test('tokens expire under load, their server fails for a time, and nothing is lost', async () => {
    const { tokens } = broker();
    tokens.lifeSeconds = 5;
    onTestFinished(() => void Object.assign(tokens, { lifeSeconds: 600, down: false }));
    const { service, topic, of, seen, publish } = await permittedService();
    const instance = await startReady(service, broker().asClient(service.name));
    const keys = range(10).map(String);
    let sent = 0;
    const publishUntil = (condition: () => unknown) =>
      expect.poll(() => publish(instance, sent++, keys).then(condition)).toBeTruthy();
    const joins = () => metric(instance, 'waybill_rebalances_total');

    // Until the token that every connection has used by now is past its end.
    const [joinsBefore, expired] = [await joins(), Date.now() + 6000];
    await publishUntil(() => Date.now() > expired);
    expect(await joins()).toBe(joinsBefore);
    await expect.poll(() => seen.length).toBe(sent * keys.length);
    const { admin } = outsider(broker().address);
    const ends = await admin((it) => it.fetchTopicOffsets(topic.name));
    expect(ends.reduce((sum, { offset }) => sum + Number(offset), 0)).toBe(seen.length);

    tokens.down = true;
    await publishUntil(async () => (await problems(instance)).includes('answered 503'));
    tokens.down = false;
    await expect.poll(() => keys.map(of)).toEqual(keys.map(() => range(sent)));
  });

  test("a service's own provider is asked once for all of its connections", async () => {
    // Of the same shape as the function of AWS's signer.
    const generateAuthToken = ({ region }) => broker().tokens.issue(region);
    const options = {
      kafkaToken: async () => {
        const { token, expiryTime } = await generateAuthToken({ region: 'eu-north-1' });
        return { value: token, expiresAt: new Date(expiryTime) };
      },
    };
    const { service, of, publish } = await permittedService({ user: 'eu-north-1', ...options });
    const env = { ...broker().overSasl, KAFKA_SASL_MECHANISM: 'oauthbearer' };
    await publish(await startReady(service, env), 1);
    await expect.poll(() => of('a')).toEqual([1]);
    expect(broker().tokens.issuedTo('eu-north-1')).toBe(1);
  });

  test('the doctor and the simulator sign in by the same settings', async () => {
    const { name } = stepTopic();
    await outsider(broker().address).createTopic(name, 1);
    const env = { ...broker().asClient('tools'), KAFKA_OAUTH_EXTENSIONS: 'logicalCluster=lkc-1' };
    const [write, configs] = [`Write on topic "${name}"`, `DescribeConfigs on topic "${name}"`];
    const failureOf = (work: Promise<unknown>) => work.then(() => '', String);
    const send = () => failureOf(sendRaw(env, name, [{ key: 'a', value: 'b' }]));
    const describe = () => failureOf(describeCluster(env, [name]));

    await broker().allow('tools', [`Describe on topic "${name}"`]);
    await expect.poll(send).toContain(write);
    await expect.poll(describe).toContain(configs);
    await broker().allow('tools', [write, configs]);
    await expect.poll(send).toBe('');
    await expect.poll(describe).toBe('');
  });

  test('health names each missing permission, and granting just those is enough', async () => {
    const [input, output] = [stepTopic(), stepTopic()];
    const { controller, of } = recorder(input);
    const service = await testService({ controllers: [controller], publishes: [output] });
    const instance = await service.start(broker().asClient(service.name));
    await instance.dataSource.transaction((tx) =>
      instance.outbox.publish(tx, output, { key: 'a', n: 1 }),
    );
    const named = async () => {
      await instance.app.get(Topics).look().catch(String);
      return [...new Set((await problems(instance)).match(/\w+ on \w+ "[^"]+"/g))].sort();
    };
    const grantOnceNamed = async (permissions: string[]) => {
      await expect.poll(named).toEqual(permissions.toSorted());
      await broker().allow(service.name, permissions);
    };
    const on = (operation: string) =>
      [input, output].map((it) => `${operation} on topic "${it.name}"`);
    const [origins, ...others] = leastPermissions(service.name, [input.name], [output.name]);
    await outsider(broker().address).admin((it) =>
      it.createTopics({
        topics: [{ topic: 'job-origins', numPartitions: 100 }],
        waitForLeaders: false,
      }),
    );

    await expect.poll(named).toEqual([origins, on('Read')[0], on('Write')[1]]);
    await broker().allow(service.name, [origins, others[0], ...on('Describe')]);
    await grantOnceNamed(on('Create'));
    await grantOnceNamed(others.slice(1));

    await expect.poll(() => named().then(() => health(instance))).toMatchObject({ status: 'ok' });
    const { send, read } = outsider(broker().address);
    await send(input.name, [{ key: 'a', value: '{"key":"a","n":2}' }]);
    await expect.poll(() => of('a')).toEqual([2]);
    const published = await read(output.name);
    await expect.poll(() => published.length).toBe(1);
  });
}
