import type { ResultOf } from '@graphql-typed-document-node/core';
import { graphql } from './gql';

export const Arrival = graphql(`
  query Arrival($id: ID!) {
    transport(id: $id) {
      reference
      eta
    }
  }
`);

export function describe({ transport }: ResultOf<typeof Arrival>): string {
  return transport?.eta ? `${transport.reference} arrives at ${transport.eta}` : 'Not known yet';
}
