import { randomUUID } from 'node:crypto';
import { type INestApplication, UnauthorizedException } from '@nestjs/common';
import { clientHeaders } from '../app/caller-headers.js';
import { Authenticator } from '../auth/authenticator.js';
import { callerFromClaims } from '../auth/caller.js';

// Taken now, so that a test may mock the calls that its handlers make.
const { fetch } = globalThis;

const USER_HEADER = 'x-test-user';

/** The body of an answer from `/graphql`. */
export interface GraphqlReply<Data> {
  data?: Data | null;
  errors?: { message: string; extensions?: Record<string, unknown> }[];
}

/** What a user's token would say. */
export interface TestUser {
  /** The user's id. Default `test-user`. */
  subject?: string;
  /** The scopes that the user has. Default none. */
  scopes?: string[];
  /** Further claims of the token. */
  claims?: Record<string, unknown>;
}

/** Calls a test app over HTTP. */
export class TestClient {
  constructor(
    readonly url: string,
    private readonly headers: Record<string, string> = {},
  ) {}

  /**
   * `fetch` for a path of the app. `json` is sent as the body, by POST unless `method` is given.
   *
   * @example
   * const response = await app.fetch('/payments', { json: { amount: 5 } });
   */
  fetch(path: string, { json, ...init }: RequestInit & { json?: unknown } = {}): Promise<Response> {
    const headers = new Headers({
      ...this.headers,
      ...(json !== undefined && { 'content-type': 'application/json' }),
      ...Object.fromEntries(new Headers(init.headers)),
    });
    const post = json !== undefined && { method: 'POST', body: JSON.stringify(json) };
    return fetch(new URL(path, this.url), { ...post, ...init, headers });
  }

  /**
   * Sends a query or a mutation to the service's own `/graphql`. Errors are returned, not thrown.
   *
   * @example
   * const { data, errors } = await app.graphql(ORDER, { id });
   * await app.graphql(PLACE, { order }, { headers: { 'Idempotency-Key': key } });
   */
  async graphql<Data = Record<string, unknown>>(
    query: string,
    variables?: object,
    { headers }: Pick<RequestInit, 'headers'> = {},
  ): Promise<GraphqlReply<Data>> {
    const response = await this.fetch('/graphql', { json: { query, variables }, headers });
    return (await response.json()) as GraphqlReply<Data>;
  }
}

/** The users of a test. Apps take a client's word for which of them it is, whatever their AUTH_MODE. */
export class TestUsers {
  private readonly users = new Map<unknown, TestUser | null>();

  admitTo(app: INestApplication): void {
    const authenticator = app.get(Authenticator);
    const authenticate = authenticator.authenticate.bind(authenticator);
    authenticator.authenticate = async (headers) => {
      // A gateway passes the header on under another name.
      const user = this.users.get(clientHeaders(headers)[USER_HEADER]);
      if (user === undefined) return authenticate(headers);
      if (user === null) throw new UnauthorizedException('The test sent no token');
      const { subject = 'test-user', scopes, claims } = user;
      return callerFromClaims({ sub: subject, scope: scopes?.join(' '), ...claims });
    };
  }

  headersOf(user: TestUser | null): Record<string, string> {
    const id = randomUUID();
    this.users.set(id, user);
    return { [USER_HEADER]: id };
  }
}
