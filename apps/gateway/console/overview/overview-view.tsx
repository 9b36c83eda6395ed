import type { Overview } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import type { ByService } from '../data/live.js';
import { typesOf } from '../data/overviews.js';
import { age, rate, short } from '../parts/format.js';
import { Alert, Card, Loading, Unanswered } from '../parts/parts.js';
import { Chart } from './chart.js';
import { Flow } from './flow.js';
import { JobTypes } from './job-types.js';
import { Origins } from './origins.js';
import { Totals } from './totals.js';

export function OverviewView({ overviews }: { overviews: ByService<Overview> }): JSX.Element {
  if (overviews.every(({ data, error }) => !data && !error)) return <Loading />;
  const types = typesOf(overviews);
  const problems = overviews.flatMap(({ service, data, error }) =>
    (data && !error ? data.problems : []).map((problem) => (
      <Alert key={service + problem}>
        <strong>{service}</strong> {problem}
      </Alert>
    )),
  );
  return (
    <>
      <h1 class="unseen">Overview</h1>
      <Unanswered results={overviews} />
      {problems}
      <Totals overviews={overviews} />
      <div class="flow-and-origins">
        <Card title="Flow" note="Services publish down to a topic, and consume up from it">
          <Flow overviews={overviews} />
        </Card>
        <Card title="Origins" note="Which instance runs which jobs">
          {overviews.map(({ service, data, error }) => (
            <Origins key={service} service={service} ownership={error ? undefined : data} />
          ))}
        </Card>
      </div>
      <div class="charts">
        <Chart title="Throughput" field="rate" format={rate} overviews={overviews} />
        <Chart title="Backlog" field="waiting" format={short} overviews={overviews} />
        <Chart title="Oldest job" field="oldestSeconds" format={age} overviews={overviews} />
      </div>
      {types.length > 0 && <JobTypes types={types} />}
    </>
  );
}
