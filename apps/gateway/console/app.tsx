import type { JSX } from 'preact';
import { get } from './data/api.js';
import { useEach, useLive } from './data/live.js';
import { loadOverview, sum, typesOf } from './data/overviews.js';
import { useRoute } from './data/route.js';
import { FailuresView } from './failures/failures-view.js';
import { Header } from './header.js';
import { GroupView } from './jobs/group-view.js';
import { JobDialogs } from './jobs/job-dialogs.js';
import { OverviewView } from './overview/overview-view.js';
import { Alert, Empty, Loading } from './parts/parts.js';
import { SignIn } from './sign-in.js';

export function App(): JSX.Element {
  const route = useRoute();
  const { data: services, error } = useLive(() => get<string[]>('services'));
  const refused = error?.status === 401 || error?.status === 403;
  const overviews = useEach(refused ? [] : (services ?? []), loadOverview);
  if (refused) return <SignIn refusal={error} />;

  const view = (): JSX.Element | null => {
    if (!services) return error ? null : <Loading />;
    if (services.length === 0) {
      return (
        <Empty title="No services yet">
          Add one with <code>npm run waybill -- generate service orders</code>, and restart.
        </Empty>
      );
    }
    if (route.view === 'group') {
      return <GroupView key={route.group} services={services} group={route.group} />;
    }
    if (route.view === 'failures') return <FailuresView services={services} />;
    return <OverviewView overviews={overviews} />;
  };
  const types = typesOf(overviews);
  const failures = sum(types, 'retrying') + sum(types, 'blocked') + sum(types, 'dead');
  return (
    <JobDialogs>
      <Header route={route} failures={failures} live={!error} />
      <main>
        {error && <Alert>{error.message}. What you see may be out of date; trying again.</Alert>}
        {view()}
      </main>
    </JobDialogs>
  );
}
