import type { DocumentNode, FormattedExecutionResult } from 'graphql';
import type { createClient, SubscribePayload } from 'graphql-ws';

type Result = FormattedExecutionResult;
type Headers = Record<string, string>;

export interface Observer {
  next(result: Result): void;
  complete(): void;
}

/** What GraphiQL calls to run an operation. */
export type Fetcher = (
  request: SubscribePayload,
  options?: { headers?: Headers; documentAST?: DocumentNode },
) => Promise<Result> | { subscribe(observer: Observer): { unsubscribe(): void } };

/** Shows every failure as a GraphQL error with its reason, and keeps a subscription through outages. */
export function createFetcher(url: string, connect: typeof createClient): Fetcher {
  const RETRY_MS = 2000;
  const MAY_PASS = /^(SERVICE_UNAVAILABLE|SERVICE_TIMEOUT|INTERNAL_SERVER_ERROR)$/;
  const CLOSINGS: Record<number, [code: string, reason: string] | undefined> = {
    1009: ['LIMIT_EXCEEDED', 'The request is over the body limit'],
    4400: ['BAD_REQUEST', 'The request is malformed'],
    4403: ['UNAUTHENTICATED', 'The token was refused'],
  };
  const failure = (code: string, message: string): Result => ({
    errors: [{ message, extensions: { code } }],
  });

  async function post(request: SubscribePayload, given?: Headers): Promise<Result> {
    const headers = new Headers(given);
    headers.set('content-type', 'application/json');
    const body = JSON.stringify(request);
    const response = await fetch(url, { method: 'POST', headers, body }).catch(() => undefined);
    if (!response) return failure('SERVICE_UNAVAILABLE', 'The gateway cannot be reached');
    const notJson = (): Result =>
      failure(
        'SERVICE_UNAVAILABLE',
        `Something other than the gateway answered HTTP ${response.status}`,
      );
    return (await response.json().catch(notJson)) as Result;
  }

  /** graphql-ws reports a refused operation as a list of errors, and a lost socket as an event. */
  function explain(error: unknown): Result {
    if (Array.isArray(error)) return { errors: error };
    const { code = 0, reason = '' } = error as { code?: number; reason?: string };
    const [name, usual] = CLOSINGS[code] ?? [
      'SERVICE_UNAVAILABLE',
      'The gateway cannot be reached',
    ];
    return failure(name, reason || usual);
  }

  function watch(request: SubscribePayload, headers: Headers, observer: Observer): () => void {
    const authorization = new Headers(headers).get('authorization') ?? undefined;
    const client = connect({
      url: url.replace(/^http/, 'ws'),
      connectionParams: { authorization },
      retryAttempts: 0,
    });
    let stop: () => void;
    let isStopped = false;

    const start = (): void => {
      let last: Result = {};
      const end = (): void => {
        if (isStopped) return;
        if (!last.errors?.some(({ extensions }) => MAY_PASS.test(String(extensions?.code))))
          return observer.complete();
        observer.next({ ...last, extensions: { playground: 'Trying again until you stop it' } });
        const timer = setTimeout(start, RETRY_MS);
        stop = () => clearTimeout(timer);
      };
      stop = client.subscribe(request, {
        next: (result) => observer.next((last = result as Result)),
        error: (error) => {
          observer.next((last = explain(error)));
          end();
        },
        complete: end,
      });
    };
    start();
    return () => {
      isStopped = true;
      stop();
    };
  }

  return (request, { headers = {}, documentAST } = {}) => {
    try {
      headers = Object.fromEntries(new Headers(headers));
    } catch {
      const reason = 'A header has a character that HTTP does not allow';
      return Promise.resolve(failure('BAD_REQUEST', reason));
    }
    const operations = documentAST?.definitions.filter((it) => 'operation' in it) ?? [];
    const chosen = operations.find(({ name }) => name?.value === request.operationName);
    // GraphiQL keeps the name of an operation that has since been replaced by one with none.
    const operation = chosen ?? operations[0];
    const named = operation ? { ...request, operationName: operation.name?.value } : request;
    return String(operation?.operation) === 'subscription'
      ? { subscribe: (observer) => ({ unsubscribe: watch(named, headers, observer) }) }
      : post(named, headers);
  };
}
