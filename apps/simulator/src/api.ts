import type { GpsMessage } from '@app/contracts';
import type { Plan } from './journey.js';

const TIMEOUT_MS = 30_000;
const POINTS_PER_REQUEST = 1000;

export interface TransportView {
  id: string;
  reference: string;
  status: string;
  eta: string | null;
  positionCount: number | null;
  stops: { name: string; arrivedAt: string | null; departedAt: string | null }[];
}

interface Listing {
  transports: { nodes: TransportView[]; pageInfo: { hasNextPage: boolean; endCursor: string } };
}

const LIST = `query ($after: String, $status: TransportStatus) {
  transports(first: 100, after: $after, status: $status) {
    nodes { id reference status eta positionCount stops { name arrivedAt departedAt } }
    pageInfo { hasNextPage endCursor }
  }
}`;

interface Refusal {
  message: string;
  extensions?: { code?: string };
}

const DENIALS = new Set<unknown>(['UNAUTHENTICATED', 'FORBIDDEN']);

/** Asking again would not help. */
export class AccessDenied extends Error {
  constructor(reason: string) {
    super(
      'The simulator and the demo need a token with the scopes transports:write and ' +
        `positions:write. Put one in API_TOKEN. The API answered: ${reason}`,
    );
  }
}

/** The gateway, as any client sees it. */
export class Api {
  constructor(
    private readonly url: string,
    private readonly token?: string,
  ) {}

  async plan(input: Plan): Promise<string> {
    const { planTransport } = await this.send<{ planTransport: { id: string } }>(
      'mutation ($input: PlanTransportInput!) { planTransport(input: $input) { id } }',
      { input },
    );
    return planTransport.id;
  }

  async cancel(id: string): Promise<void> {
    await this.send('mutation ($id: ID!) { cancelTransport(id: $id) { id } }', { id });
  }

  async report(points: GpsMessage[]): Promise<void> {
    for (let start = 0; start < points.length; start += POINTS_PER_REQUEST) {
      await this.send('mutation ($input: [PositionInput!]!) { reportPositions(input: $input) }', {
        input: points.slice(start, start + POINTS_PER_REQUEST),
      });
    }
  }

  /** Newest first, reading each page only when it is reached. */
  async *transports(status?: string): AsyncGenerator<TransportView> {
    let after: string | undefined;
    do {
      const { nodes, pageInfo } = (await this.send<Listing>(LIST, { after, status })).transports;
      yield* nodes;
      after = pageInfo.hasNextPage ? pageInfo.endCursor : undefined;
    } while (after);
  }

  private async send<Data>(query: string, variables: object): Promise<Data> {
    const response = await fetch(this.url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(this.token && { authorization: `Bearer ${this.token}` }),
      },
      body: JSON.stringify({ query, variables }),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((cause: unknown) => {
      throw new Error(`No answer from ${this.url}. Run "npm start" first, or pass --url.`, {
        cause,
      });
    });
    const body: unknown = await response.json().catch(() => ({}));
    const { data, errors } = body as { data?: Data; errors?: Refusal[] };
    if (data && !errors) return data;
    const denial = errors?.find(({ extensions }) => DENIALS.has(extensions?.code));
    if (denial) throw new AccessDenied(denial.message);
    throw new Error(`${this.url} answered: ${errors?.[0]?.message ?? `HTTP ${response.status}`}`);
  }
}
