import type { GroupReport } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { readHoldings } from '../data/routes.js';
import { useAnswers } from '../data/system.js';
import { Card, Unanswered } from '../parts/parts.js';
import { isEmpty, Work } from './work.js';

/** A card for each service that has pending work, dead letters or a process for the group. */
export function Holdings({ group }: { group: string }): JSX.Element {
  const answers = useAnswers((service) => readHoldings(service, group));
  return (
    <>
      <Unanswered answers={answers} />
      {answers.map(
        ({ service: { name }, known }) =>
          known &&
          !isEmpty(known.value) && (
            <Card key={name} title={name} note={placeOf(known.value)} drawnFrom={known}>
              <Work service={name} report={known} />
            </Card>
          ),
      )}
    </>
  );
}

function placeOf({ origin, owner }: GroupReport): string {
  return `Origin ${origin}, ${owner ? `on ${owner}` : 'with no owner'}`;
}
