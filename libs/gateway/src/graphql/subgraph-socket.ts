import { on } from 'node:events';
import { MAX_COST_HEADER, parseExactly, RESUMED_HEADER } from '@app/platform/graphql/server';
import type { FormattedExecutionResult } from 'graphql';
import { CloseCode, GRAPHQL_TRANSPORT_WS_PROTOCOL, MessageType, validateMessage } from 'graphql-ws';
import { WebSocket } from 'ws';
import { LIMITS } from '../limits/limits.js';
import { CONNECT_TIMEOUT_MS } from '../services/connect.js';
import type { Instance } from '../services/discovery.js';

/** A service pings every 12 seconds. */
const MAX_SILENCE_MS = 30_000;
const MAX_WAITING_EVENTS = 16;

type Headers = Record<string, string>;
type Outcome = 'ended' | 'dropped' | 'unreachable';

/**
 * Runs one subscription on one instance, on a socket of its own.
 *
 * The client of graphql-ws reads as fast as it can and queues without bound. Here the socket is
 * paused while events wait, so a slow client slows the service, which merges what it misses.
 */
export async function* subscribeAt(
  instance: Instance,
  payload: object,
  { authorization, callerHeaders }: { authorization?: string; callerHeaders?: Headers },
  signal: AbortSignal,
  isResumed: boolean,
): AsyncGenerator<FormattedExecutionResult, Outcome> {
  if (signal.aborted) return 'ended';
  const headers = { ...callerHeaders, ...(isResumed && { [RESUMED_HEADER]: 'true' }) };
  const socket = connect(instance, headers, signal);
  const send = (message: object): void => socket.send(JSON.stringify(message));
  let outcome: Outcome = 'unreachable';
  let refusal: string | undefined;
  socket.once('open', () => send({ type: MessageType.ConnectionInit, payload: { authorization } }));
  socket.once('close', (code: CloseCode, reason) => {
    if (code === CloseCode.Forbidden) refusal = String(reason);
  });

  try {
    const messages = on(socket, 'message', { close: ['close'], highWaterMark: MAX_WAITING_EVENTS });
    for await (const [data] of messages) {
      const message = validateMessage(parseExactly(String(data)));
      if (message.type === MessageType.ConnectionAck) {
        outcome = 'dropped';
        send({ type: MessageType.Subscribe, id: '1', payload });
      }
      if (message.type === MessageType.Next) yield message.payload as FormattedExecutionResult;
      if (message.type === MessageType.Error) yield { errors: message.payload };
      if (message.type === MessageType.Error || message.type === MessageType.Complete)
        return 'ended';
    }
  } catch {
    // A broken socket says no more than a closed one: the caller tries the next instance.
  } finally {
    socket.terminate();
  }
  if (refusal !== undefined)
    yield { errors: [{ message: refusal, extensions: { code: 'UNAUTHENTICATED' } }] };
  return signal.aborted || refusal !== undefined ? 'ended' : outcome;
}

function connect({ url, host }: Instance, headers: Headers, signal: AbortSignal): WebSocket {
  const socket = new WebSocket(`${url}/graphql`, GRAPHQL_TRANSPORT_WS_PROTOCOL, {
    handshakeTimeout: CONNECT_TIMEOUT_MS,
    perMessageDeflate: false,
    headers: { ...headers, host, [MAX_COST_HEADER]: LIMITS.cost },
  });
  const terminate = (): void => socket.terminate();
  const silence = setTimeout(terminate, MAX_SILENCE_MS);
  signal.addEventListener('abort', terminate);
  return socket
    .on('ping', () => silence.refresh())
    .on('error', terminate)
    .once('close', () => {
      clearTimeout(silence);
      signal.removeEventListener('abort', terminate);
    });
}
