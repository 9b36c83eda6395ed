import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort, { portNumbers } from 'get-port';
import { CommandError } from '../workspace/command-error.js';

export const LOOPBACK = '127.0.0.1';

/** The processes of a stack that was just killed need a moment to let go of their ports. */
const RELEASE_TIMEOUT_MS = 3_000;

export function isListening(port: number, host = LOOPBACK): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ port, host, timeout: 5_000 });
    const answer = (listening: boolean): void => {
      socket.destroy();
      resolve(listening);
    };
    socket.once('connect', () => answer(true));
    socket.once('error', () => answer(false));
    socket.once('timeout', () => answer(false));
  });
}

/**
 * A free port below the range that the kernel gives to outgoing connections, so that none of those
 * takes it while its server starts or restarts.
 */
export function freePort(): Promise<number> {
  const first = 20_000 + Math.floor(Math.random() * 12_000);
  return getPort({ host: LOOPBACK, port: portNumbers(first, 32_767) });
}

/** Fails with every port that is taken, and what it is needed for. */
export async function assertPortsFree(ports: { label: string; port: number }[]): Promise<void> {
  const deadline = Date.now() + RELEASE_TIMEOUT_MS;
  for (;;) {
    const listening = await Promise.all(ports.map(({ port }) => isListening(port)));
    const taken = ports.filter((_, index) => listening[index]);
    if (taken.length === 0) return;
    if (Date.now() > deadline) {
      const lines = taken.map(
        ({ label, port }) => `Port ${port}, for ${label}, is already in use.`,
      );
      const advice =
        `Is the stack running already? \`lsof -i :${taken[0]?.port}\` shows the process. ` +
        'Stop it, or move every port with WAYBILL_PORT_OFFSET=1000.';
      throw new CommandError([...lines, advice].join('\n'));
    }
    await sleep(100);
  }
}
