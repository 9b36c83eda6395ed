import { execa } from 'execa';
import kafkajs from 'kafkajs';
import Encoder from 'kafkajs/src/protocol/encoder.js';
import { pbkdf2Sync, randomBytes } from 'node:crypto';
import { chmod, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Brokers } from '../../../libs/platform/src/kafka/client/brokers.js';
import { exchange } from '../../../libs/platform/src/kafka/client/requests.js';
import { KafkaSettings } from '../../../libs/platform/src/kafka/kafka-settings.js';
import { Environment } from '../../../libs/platform/src/settings/environment.js';
import { freeKafkaNodes, KafkaCluster } from '../../../libs/cli/src/stack/kafka-cluster.js';
import { freePort } from '../../../libs/cli/src/stack/ports.js';
import { program } from '../../support/programs.js';
import { TcpProxy } from '../../support/tcp-proxy.js';
import { outsider } from './support.js';
import { startTokenServer } from './token-server.js';

const SECURITY = 'org.apache.kafka.common.security';
const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;

/**
 * One broker with its authorizer on, and three more listeners: one that is reached through a proxy,
 * one with SASL and TLS, and one for client certificates. Those who do not sign in may do anything.
 */
export async function startSecuredBroker() {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-connections-'));
  await chmod(directory, 0o755);
  const file = (name: string) => join(directory, name);
  await makeCertificate(file('key.pem'), file('cert.pem'));
  const pems = await Promise.all(['key.pem', 'cert.pem'].map((name) => readFile(file(name))));
  await writeFile(file('store.pem'), pems);
  const tokens = await startTokenServer();
  await writeFile(file('jwks.json'), JSON.stringify(tokens.jwks));
  const jwks = pathToFileURL(file('jwks.json')).href;

  const [proxied, sasl, mutual] = [await freePort(), await freePort(), await freePort()];
  const proxy = await TcpProxy.start(proxied);
  const listeners = (port: number) =>
    `PROXIED://127.0.0.1:${port},SECURE://127.0.0.1:${sasl},MUTUAL://127.0.0.1:${mutual}`;
  const secure = 'listener.name.secure';
  const cluster = new KafkaCluster({
    directory,
    nodes: await freeKafkaNodes(1),
    jvmFlags: [
      '-Xmx1g',
      '-XX:TieredStopAtLevel=1',
      '-XX:+UseSerialGC',
      `-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=${jwks}`,
    ],
    configure: (defaults) => ({
      ...defaults,
      listeners: `${defaults.listeners},${listeners(proxied)}`,
      'advertised.listeners': `${defaults['advertised.listeners']},${listeners(proxy.port)}`,
      'listener.security.protocol.map': `${defaults['listener.security.protocol.map']},PROXIED:PLAINTEXT,SECURE:SASL_SSL,MUTUAL:SSL`,
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': 'User:ANONYMOUS',
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': file('store.pem'),
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': file('cert.pem'),
      'listener.name.mutual.ssl.client.auth': 'required',
      'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER',
      [`${secure}.plain.sasl.jaas.config`]: `${SECURITY}.plain.PlainLoginModule required user_service="secret";`,
      [`${secure}.scram-sha-256.sasl.jaas.config`]: `${SECURITY}.scram.ScramLoginModule required;`,
      [`${secure}.scram-sha-512.sasl.jaas.config`]: `${SECURITY}.scram.ScramLoginModule required;`,
      [`${secure}.oauthbearer.sasl.jaas.config`]: `${SECURITY}.oauthbearer.OAuthBearerLoginModule required;`,
      [`${secure}.oauthbearer.sasl.server.callback.handler.class`]: `${SECURITY}.oauthbearer.OAuthBearerValidatorCallbackHandler`,
      'sasl.oauthbearer.jwks.endpoint.url': jwks,
      'sasl.oauthbearer.expected.audience': 'kafka',
      'sasl.oauthbearer.expected.issuer': 'tests',
      'sasl.oauthbearer.clock.skew.seconds': 0,
      // With any limit, a session also ends when its token does.
      'connections.max.reauth.ms': 3_600_000,
    }),
  });
  await cluster.start();
  const tls = { KAFKA_TLS: 'true', KAFKA_TLS_CA_FILE: file('cert.pem') };
  const overSasl = { ...tls, KAFKA_BROKERS: `127.0.0.1:${sasl}` };

  return {
    address: cluster.address,
    proxy,
    tokens,
    file,
    overSasl,
    withCertificate: {
      ...tls,
      KAFKA_BROKERS: `127.0.0.1:${mutual}`,
      KAFKA_TLS_CERT_FILE: file('cert.pem'),
      KAFKA_TLS_KEY_FILE: file('key.pem'),
    },
    asClient: (id: string) => ({
      ...overSasl,
      KAFKA_SASL_MECHANISM: 'oauthbearer',
      KAFKA_OAUTH_TOKEN_URL: tokens.url,
      KAFKA_OAUTH_CLIENT_ID: id,
      KAFKA_OAUTH_CLIENT_SECRET: tokens.secret,
      KAFKA_OAUTH_AUDIENCE: 'kafka',
    }),
    /** Each permission reads as health names it: `Read on topic "gps"`. */
    allow: (user: string, permissions: string[]) =>
      outsider(cluster.address).admin((admin) =>
        admin.createAcls({ acl: permissions.map((it) => toAcl(user, it)) }),
      ),
    addScramUser: (name: string, password: string, bits: 256 | 512) =>
      addScramUser(cluster.address, name, password, bits),
    async close() {
      tokens.close();
      await Promise.all([proxy.close(), cluster.kill()]);
      await rm(directory, { recursive: true });
    },
  };
}

/** The least that a service needs where its topics exist, as docs/messaging.md lists it. */
export function leastPermissions(service: string, consumes: string[], publishes: string[]) {
  return [
    'Describe on topic "job-origins"',
    `Read on group "${service}-job-origins-consumer-group"`,
    ...consumes.map((topic) => `Read on topic "${topic}"`),
    ...consumes.map((topic) => `Read on group "${service}-${topic}-consumer-group"`),
    ...publishes.map((topic) => `Write on topic "${topic}"`),
  ];
}

function toAcl(user: string, permission: string) {
  const [, operation, kind, resourceName] = /^(\w+) on (\w+) "(.+)"$/.exec(permission);
  return {
    principal: `User:${user}`,
    host: '*',
    permissionType: AclPermissionTypes.ALLOW,
    operation: AclOperationTypes[operation.replace(/\B[A-Z]/, '_$&').toUpperCase()],
    resourceType: AclResourceTypes[kind.toUpperCase()],
    resourcePatternType: ResourcePatternTypes.LITERAL,
    resourceName,
  };
}

async function makeCertificate(key: string, certificate: string) {
  await execa(await program('openssl'), [
    ...'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost'.split(' '),
    ...'-addext subjectAltName=DNS:localhost,IP:127.0.0.1'.split(' '),
    '-keyout',
    key,
    '-out',
    certificate,
  ]);
}

/** By the request AlterUserScramCredentials, which kafkajs lacks. */
async function addScramUser(address: string, name: string, password: string, bits: number) {
  const [salt, iterations] = [randomBytes(16), 4096];
  // No tagged field in the header, no user to delete, and one to add.
  const body = (new Encoder() as any).writeBuffer(Buffer.from([0, 1, 2]));
  body.writeUVarIntString(name).writeInt8(bits / 256);
  body.writeInt32(iterations).writeUVarIntBytes(salt);
  body.writeUVarIntBytes(pbkdf2Sync(password, salt, iterations, bits / 8, `sha${bits}`));
  body.writeBuffer(Buffer.from([0, 0]));
  const request = { apiKey: 51, apiVersion: 0, apiName: 'AlterScram', encode: () => body };
  const brokers = new Brokers(
    new KafkaSettings(new Environment({ KAFKA_BROKERS: address })),
    'test',
  );
  await brokers
    .askAny((broker) => exchange(broker, { request, response: { decode: () => ({}) } }))
    .finally(() => brokers.close());
}
