import type { GroupReport } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { readHoldings } from '../data/routes.js';
import { useAnswers } from '../data/system.js';
import { Card, Incomplete, Pending, Unanswered } from '../parts/parts.js';
import { Visible } from '../parts/visible.js';
import { isEmpty, Work } from './work.js';

/** One group's pending work, and the processes with that id, in every service. */
export function GroupView({ group }: { group: string }): JSX.Element {
  const answers = useAnswers((service) => readHoldings(service, group));
  const unknownKey = answers.every(({ known }) => known?.old === false && isEmpty(known.value));
  return (
    <>
      <h1>
        Group{' '}
        <span class="mono">
          <Visible text={group} />
        </span>
      </h1>
      <Unanswered answers={answers} />
      <Incomplete answers={answers} />
      {unknownKey ? (
        <UnknownKey />
      ) : (
        answers.map((answer) => {
          const { service, known } = answer;
          return (
            <Card
              key={service.name}
              title={service.name}
              note={known && placeOf(known.value)}
              drawnFrom={known}
            >
              {known ? <Work service={service.name} report={known} /> : <Pending answer={answer} />}
            </Card>
          );
        })
      )}
    </>
  );
}

function UnknownKey(): JSX.Element {
  return (
    <Card title="No job has this key">
      <p>
        No service has a job or a dead letter for it, nor a process with that id. That can mean any
        of these:
      </p>
      <ul class="reasons">
        <li>All its jobs are done. A job that is done leaves no row.</li>
        <li>
          The key is a different one. It must match exactly, upper and lower case included, and it
          is the message's key or the job's group, which may not be the reference that people use.
        </li>
        <li>
          Its message is still in Kafka, which shows as lag on the <a href="#overview">overview</a>.
        </li>
        <li>Its message was never sent, or a consumer's filter dropped it.</li>
      </ul>
    </Card>
  );
}

function placeOf({ origin, owner }: GroupReport): string {
  return `Origin ${origin}, ${owner ? `on ${owner}` : 'with no owner'}`;
}
