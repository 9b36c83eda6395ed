import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { Child } from '../../libs/cli/src/stack/child.js';
import { freePort, isListening } from '../../libs/cli/src/stack/ports.js';
import { program } from '../support/programs.js';

/** Kubernetes' API server with its etcd. There are no nodes and no controllers, so no pod runs. */
export async function startApiServer(directory: string) {
  const file = (name: string) => join(directory, name);
  const [port, etcdPort, peerPort] = [await freePort(), await freePort(), await freePort()];
  const [etcdUrl, peerUrl] = [etcdPort, peerPort].map((it) => `http://127.0.0.1:${it}`);
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  await writeFile(file('key.pem'), privateKey.export({ type: 'sec1', format: 'pem' }));
  await writeFile(file('tokens.csv'), `${token},admin,1,system:masters\n`);
  const cluster = {
    server: `https://127.0.0.1:${port}`,
    'certificate-authority': file('apiserver.crt'),
  };
  await writeFile(
    file('kubeconfig'),
    JSON.stringify({
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'admin', user: { token } }],
    }),
  );

  const client = await program('kubectl');
  const own = [`--kubeconfig=${file('kubeconfig')}`, `--cache-dir=${file('cache')}`];
  /** Gives what the command prints. `input` is the object for `--filename -`. */
  const kubectl = async (args: string[], input?: object) =>
    (await execa(client, [...own, ...args], { input: input && JSON.stringify(input) })).stdout;

  const run = async (name: 'etcd' | 'kube-apiserver', flags: Record<string, unknown>) => {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${String(value)}`);
    return new Child(await program(name), args, { name, output: file(`${name}.log`) });
  };
  const etcd = await run('etcd', {
    'data-dir': file('etcd'),
    'listen-client-urls': etcdUrl,
    'advertise-client-urls': etcdUrl,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
  });
  await etcd.waitUntil(() => isListening(etcdPort));
  const server = await run('kube-apiserver', {
    'etcd-servers': etcdUrl,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    // It would refuse to list a loopback address as its own endpoint.
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'cert-dir': directory,
    'token-auth-file': file('tokens.csv'),
    'service-cluster-ip-range': '10.96.0.0/16',
    'service-account-issuer': cluster.server,
    'service-account-key-file': file('key.pem'),
    'service-account-signing-key-file': file('key.pem'),
  });
  const isReady = () => kubectl(['get', '--raw', '/readyz']).then(Boolean, () => false);
  await server.waitUntil(async () => (await isListening(port)) && isReady());

  return { kubectl, stop: () => Promise.all([server.kill(), etcd.kill()]) };
}
