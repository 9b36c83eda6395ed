import { ApiError } from '../model/reading.js';

const TOKEN_KEY = 'waybill:token';
/** Longer than a service lets Postgres take over a search. */
const TIMEOUT_MS = 12_000;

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
  timeoutMs?: number;
}

/** Calls `/console/api/<path>`. Whatever goes wrong, it throws an `ApiError`, and in time. */
export async function call<T>(path: string, request: Request = {}): Promise<T> {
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
  }).catch(() => unanswered('the browser cannot reach the gateway'));
  // The gateway always sends JSON, so anything else is from a proxy in front of it.
  const answer: unknown = await response
    .json()
    .catch(() => unanswered(`HTTP ${response.status} came in place of the gateway's answer`));
  if (response.ok) return answer as T;
  const { message = `HTTP ${response.status}` } = answer as { message?: string };
  throw new ApiError(message, response.status);
}
