import pLimit from 'p-limit';
import { ApiError } from '../model/reading.js';
import { setClock } from './clock.js';
import { SERVER } from './server.js';

const TOKEN_KEY = 'waybill:token';
/** Longer than a service lets Postgres take over a search. */
const TIMEOUT_MS = 12_000;

// A browser has six connections to a host, and further requests wait for one. If reads that hang
// on a frozen Postgres could take all six, the gateway would seem to be the part that is down.
const toServices = pLimit(5);
const forViews = pLimit(3);

/** Kept for this tab only. */
export const token = {
  get: (): string | null => sessionStorage.getItem(TOKEN_KEY),
  set: (value: string): void => sessionStorage.setItem(TOKEN_KEY, value),
  clear: (): void => sessionStorage.removeItem(TOKEN_KEY),
};

interface Request {
  query?: Record<string, string>;
  /** Makes it a POST. */
  body?: object;
  /** Counts from when the request has a connection. */
  timeoutMs?: number;
  /** A view's read, unless this says otherwise. The other three never wait behind one. */
  purpose?: 'gateway' | 'status' | 'action';
}

/** Calls `/console/api/<path>`. Whatever goes wrong, it throws an `ApiError`, and in time. */
export function call<T>(path: string, request: Request = {}): Promise<T> {
  const sendNow = (): Promise<T> => send(path, request);
  if (request.purpose === 'gateway') return sendNow();
  return request.purpose ? toServices(sendNow) : forViews(() => toServices(sendNow));
}

async function send<T>(path: string, request: Request): Promise<T> {
  const { query, body, timeoutMs = TIMEOUT_MS } = request;
  const bearer = token.get();
  const signal = AbortSignal.timeout(timeoutMs);
  const search = query ? `?${new URLSearchParams(query).toString()}` : '';
  const unanswered = (why: string): never => {
    if (signal.aborted) throw new ApiError(`no answer within ${timeoutMs / 1000} s`, 'timeout');
    throw new ApiError(why, 'unreachable');
  };
  const response = await fetch(`/console/api/${path}${search}`, {
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
    headers: {
      'content-type': 'application/json',
      ...(bearer && { authorization: `Bearer ${bearer}` }),
    },
    // Or the browser would queue a request behind a like one that hangs.
    cache: 'no-store',
    signal,
  }).catch(() => unanswered(`the browser cannot reach the ${SERVER}`));
  setClock(response.headers.get('date'));
  // The gateway always sends JSON, so anything else is from a proxy in front of it.
  const answer: unknown = await response
    .json()
    .catch(() => unanswered(`HTTP ${response.status} came in place of the ${SERVER}'s answer`));
  if (response.ok) return answer as T;
  const { message = `HTTP ${response.status}` } = answer as { message?: string };
  throw new ApiError(message, response.status);
}
