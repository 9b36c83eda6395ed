const TOKEN_KEY = 'waybill:token';
const READ_TIMEOUT_MS = 15_000;

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 when nothing answered. */
    readonly status: number,
  ) {
    super(message);
  }
}

/** Kept for this tab only. */
export const token = {
  get: (): string | null => sessionStorage.getItem(TOKEN_KEY),
  set: (value: string): void => sessionStorage.setItem(TOKEN_KEY, value),
  clear: (): void => sessionStorage.removeItem(TOKEN_KEY),
};

export function get<T>(path: string, query: Record<string, string> = {}): Promise<T> {
  const search = new URLSearchParams(query).toString();
  return send(search ? `${path}?${search}` : path, {
    signal: AbortSignal.timeout(READ_TIMEOUT_MS),
  });
}

export function post<T>(path: string, body: object): Promise<T> {
  return send(path, { method: 'POST', body: JSON.stringify(body) });
}

async function send<T>(path: string, init: RequestInit): Promise<T> {
  const bearer = token.get();
  const headers = {
    'content-type': 'application/json',
    ...(bearer && { authorization: `Bearer ${bearer}` }),
  };
  const response = await fetch(`/console/api/${path}`, { ...init, headers }).catch(() => {
    throw new ApiError('The gateway does not answer', 0);
  });
  if (response.ok) return (await response.json()) as T;
  const { message } = (await response.json().catch(() => ({}))) as { message?: string };
  throw new ApiError(message ?? `HTTP ${response.status}`, response.status);
}
