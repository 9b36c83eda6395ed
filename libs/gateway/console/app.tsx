import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { token } from './data/api.js';
import { refresh } from './data/live.js';
import { useRoute, type Route } from './data/route.js';
import { SystemContext, useSystem, useWatchedSystem } from './data/system.js';
import { FailuresView } from './failures/failures-view.js';
import { Header } from './header.js';
import { HistoryView } from './history/history-view.js';
import { JobDialogs } from './jobs/job-dialogs.js';
import { PausedTypes } from './jobs/paused-types.js';
import { OverviewView } from './overview/overview-view.js';
import { Empty, Loading } from './parts/parts.js';
import { Troubles } from './parts/troubles.js';
import { SignIn } from './sign-in.js';

export function App(): JSX.Element {
  const [signedOut, setSignedOut] = useState(false);
  const signOut = (): void => {
    token.clear();
    setSignedOut(true);
  };
  // All that was read goes with the console, whether or not the gateway answers.
  return signedOut ? (
    <SignIn onSent={() => setSignedOut(false)} />
  ) : (
    <Console onSignOut={signOut} />
  );
}

function Console({ onSignOut }: { onSignOut: () => void }): JSX.Element {
  const route = useRoute();
  const { system, refusal } = useWatchedSystem();
  if (refusal) return <SignIn refusal={refusal} onSent={refresh} />;
  return (
    <SystemContext.Provider value={system}>
      <JobDialogs>
        <Header route={route} onSignOut={onSignOut} />
        <main>
          <Troubles />
          <PausedTypes />
          <View route={route} />
        </main>
      </JobDialogs>
    </SystemContext.Provider>
  );
}

function View({ route }: { route: Route }): JSX.Element | null {
  const { services, state } = useSystem();
  if (services.length === 0) {
    if (state !== 'live') return state === 'connecting' ? <Loading /> : null;
    return (
      <Empty title="No services yet">
        Add one with <code>npm run waybill -- generate service orders</code>, and restart.
      </Empty>
    );
  }
  if (route.view === 'group') return <HistoryView key={route.group} text={route.group} />;
  return route.view === 'failures' ? <FailuresView filter={route.filter} /> : <OverviewView />;
}
