// Passes connections from one address to another. As a program, it does so inside a network
// namespace, for the pairs in its argument.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { fileURLToPath } from 'node:url';

export async function relay([from, to]) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const upstream = connect({ ...to, allowHalfOpen: true, noDelay: true });
    pipeline(client, upstream, client, () => undefined);
  });
  await once(server.listen(from), 'listening');
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await Promise.all(JSON.parse(process.argv[2]).map(relay));
  console.log('listening');
}
