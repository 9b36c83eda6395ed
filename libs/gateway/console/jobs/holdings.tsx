import type { GroupReport } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { readHoldings, type Holdings as Held } from '../data/routes.js';
import { useAnswers } from '../data/system.js';
import { Card, Unanswered } from '../parts/parts.js';
import { Work } from './work.js';

/** A card for each service that has pending work, dead letters or a process for the group. */
export function Holdings({ group }: { group: string }): JSX.Element {
  const answers = useAnswers((service) => readHoldings(service, group));
  return (
    <>
      <Unanswered answers={answers} />
      {answers.map(
        ({ service: { name }, known }) =>
          known &&
          hasMoreToSay(known.value) && (
            <Card key={name} title={name} note={placeOf(known.value)} drawnFrom={known}>
              <Work service={name} report={known} />
            </Card>
          ),
      )}
    </>
  );
}

/** The timeline has all that there is to say of timers that only wait for their time. */
function hasMoreToSay({ queues, dead, processes, delayed }: Held): boolean {
  return queues.length + dead.length + processes.length > 0 || delayed.some(({ wait }) => wait);
}

function placeOf({ origin, owner }: GroupReport): string {
  return `Origin ${origin}, ${owner ? `on ${owner}` : 'with no owner'}`;
}
