import type { IncomingMessage } from 'node:http';
import { HttpException } from '@nestjs/common';
import { CloseCode, type Context, type SubscribePayload } from 'graphql-ws';
import type { Extra } from 'graphql-ws/use/ws';
import { type ServerOptions, type WebSocket, WebSocketServer } from 'ws';
import type { Authenticator } from '../../auth/authenticator.js';
import { callers, credentialsOf } from '../../auth/callers.js';
import { markNumbers, unmarkNumbers } from '../../util/exact-json.js';
import { mayHoldLongNumbers, noteLongNumbers } from './exact-numbers.js';

const MAX_UNREAD_BYTES = 16 * 1024 * 1024;
const MAX_TIMER_MS = 2 ** 31 - 1;
const TRY_AGAIN_LATER = 1013;

type Connection = Context<Record<string, unknown> | undefined, Extra>;

/** The message that graphql-ws is reading on a socket, if it may have lost digits there. */
const longMessages = new WeakMap<WebSocket, string>();

/** What graphql-ws needs to check callers and send a bigint whole on a server of `createSocketServer`. */
export function socketOptions(authenticator: Authenticator): {
  onConnect: (connection: Connection) => Promise<boolean>;
  jsonMessageReplacer: typeof markNumbers;
} {
  return {
    onConnect: (connection) => authenticateSocket(authenticator, connection),
    jsonMessageReplacer: markNumbers,
  };
}

/** Call it first in `onSubscribe`, so that `checkNumbers` knows how the variables were written. */
export function noteSocketNumbers({ extra }: Connection, { variables }: SubscribePayload): void {
  noteLongNumbers(variables, longMessages.get(extra.socket) ?? '', ['payload', 'variables']);
  longMessages.delete(extra.socket);
}

/** graphql-ws parses and prints its messages itself, and shows their text to nobody. */
function keepDigits(socket: WebSocket): void {
  socket.on('message', (data: Buffer) => {
    const text = String(data);
    if (mayHoldLongNumbers(text)) longMessages.set(socket, text);
    else longMessages.delete(socket);
  });
  const send = socket.send.bind(socket);
  socket.send = ((json: string, done?: (error?: Error) => void) =>
    send(unmarkNumbers(json), done)) as WebSocket['send'];
}

/** A server for `/graphql` that other sites cannot open and that a deaf client cannot fill. */
export function createSocketServer(
  authenticator: Authenticator,
  maxBytes: number,
): WebSocketServer {
  const options: ServerOptions & { closeTimeout: number } = {
    noServer: true,
    path: '/graphql',
    maxPayload: maxBytes,
    // A client that has stopped reading never confirms a close, and must not hold up a shutdown.
    closeTimeout: 2000,
    verifyClient: ({ req }: { req: IncomingMessage }, done) => {
      try {
        authenticator.checkSite(req.headers);
      } catch (error) {
        return done(false, 403, (error as Error).message);
      }
      done(true);
    },
  };
  return new WebSocketServer(options).on('connection', (socket) => {
    keepDigits(socket);
    // Events wait for the client, but answers to its own messages would pile up.
    const dropIfDeaf = (): void => {
      if (socket.bufferedAmount > MAX_UNREAD_BYTES) socket.terminate();
    };
    socket.on('message', dropIfDeaf).on('ping', dropIfDeaf);
    // ws answers a bad or oversized frame with a close code. The listener that graphql-ws is about
    // to add would also print a stack, for anyone who cares to connect.
    queueMicrotask(() => socket.removeAllListeners('error').on('error', () => undefined));
  });
}

/** Closes the socket at once if the caller is refused, and otherwise when the token expires. */
async function authenticateSocket(
  authenticator: Authenticator,
  connection: Connection,
): Promise<boolean> {
  const { socket } = connection.extra;
  try {
    const caller = await authenticator.authenticate(credentialsOf(connection));
    if (caller.claims.exp !== undefined) closeAt(socket, caller.claims.exp * 1000);
    callers.set(connection, caller);
    return true;
  } catch (error) {
    if (!(error instanceof HttpException)) throw error;
    // A close reason holds 123 bytes, and the message may quote the token's header.
    const reason = error.message.replaceAll(/[^ -~]/g, '?').slice(0, 123);
    socket.close(error.getStatus() === 503 ? TRY_AGAIN_LATER : CloseCode.Forbidden, reason);
    return false;
  }
}

function closeAt(socket: WebSocket, time: number): void {
  if (socket.readyState !== socket.OPEN) return;
  const timer = setTimeout(
    () => socket.close(CloseCode.Forbidden, 'The token has expired'),
    Math.min(time - Date.now(), MAX_TIMER_MS),
  );
  socket.once('close', () => clearTimeout(timer));
}
