import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/**
 * Balances by connection, as a Kubernetes Service does: each new connection goes to the next of
 * `ports`, and stays there even when that port is taken off the list.
 */
export async function startBalancer(ports: number[]) {
  const sockets = new Set<Socket>();
  let turn = 0;
  const server = createServer({ noDelay: true }, (client) => {
    const port = balancer.ports[turn++ % balancer.ports.length]!;
    const pod = connect({ host: '127.0.0.1', port, noDelay: true });
    for (const [from, to] of [
      [client, pod],
      [pod, client],
    ] as const) {
      sockets.add(from);
      from.on('error', () => to.destroy()).on('close', () => sockets.delete(from));
      from.pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const balancer = {
    ports,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  return balancer;
}
