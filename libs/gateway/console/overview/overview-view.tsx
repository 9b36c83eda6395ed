import type { JSX } from 'preact';
import { useSystem } from '../data/system.js';
import { age, rate, short } from '../parts/format.js';
import { Card, Loading } from '../parts/parts.js';
import { Chart } from './chart.js';
import { Flow } from './flow.js';
import { JobTypes } from './job-types.js';
import { LongJobs } from './long-jobs.js';
import { Origins } from './origins.js';
import { Totals } from './totals.js';

export function OverviewView(): JSX.Element {
  const { services } = useSystem();
  if (services.every(({ links, cutOff }) => !links && !cutOff)) return <Loading />;
  return (
    <>
      <h1 class="unseen">Overview</h1>
      <Totals services={services} />
      <div class="flow-and-origins">
        <Card title="Flow" note="Services publish down to a topic, and consume up from it">
          <Flow services={services} />
        </Card>
        <Card title="Origins" note="Which instance runs which jobs">
          {services.map((service) => (
            <Origins key={service.name} service={service} />
          ))}
        </Card>
      </div>
      <div class="charts">
        <Chart title="Throughput" field="rate" format={rate} />
        <Chart title="Backlog" field="waiting" format={short} />
        <Chart title="Oldest job" field="oldestSeconds" format={age} />
      </div>
      <LongJobs />
      <JobTypes services={services} />
    </>
  );
}
