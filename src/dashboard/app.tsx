import { lazy, Suspense } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { JobsPage } from './jobs/jobs-page.tsx';
import { OverviewPage } from './overview/overview-page.tsx';
import { access } from './plane/sign-in.ts';
import { PageFailure } from './shell/page-failure.tsx';
import { Shell } from './shell/shell.tsx';
import { SignIn } from './shell/sign-in.tsx';
import { Boundary } from './ui/boundary.tsx';
import { NotFound } from './ui/not-found.tsx';
import { Loading } from './ui/states.tsx';

const InboxPage = lazy(() => import('./inbox/inbox-page.tsx'));
const JobPage = lazy(() => import('./job/job-page.tsx'));
const ReviewPage = lazy(() => import('./review/review-page.tsx'));
const ChangePage = lazy(() => import('./review/change-page.tsx'));
const ChannelsPage = lazy(() => import('./channels/channels-page.tsx'));
const RunsPage = lazy(() => import('./runs/runs-page.tsx'));
const RunPage = lazy(() => import('./runs/run-page.tsx'));
const FleetPage = lazy(() => import('./fleet/fleet-page.tsx'));
const SchedulesPage = lazy(() => import('./schedules/schedules-page.tsx'));
const SettingsPage = lazy(() => import('./settings/settings-page.tsx'));

function Pages() {
  const [path] = useLocation();
  return (
    <Boundary resetOn={path} fallback={(error) => <PageFailure error={error} />}>
      <Suspense fallback={<Loading />}>
        <Switch>
          <Route path="/" component={OverviewPage} />
          <Route path="/inbox" component={InboxPage} />
          <Route path="/remote" component={JobsPage} />
          <Route path="/remote/:id">{({ id }) => <JobPage key={id} id={id} />}</Route>
          <Route path="/review" component={ReviewPage} />
          <Route path="/review/:id">{({ id }) => <ChangePage key={id} id={id} />}</Route>
          <Route path="/channels/:id?">{({ id }) => <ChannelsPage id={id} />}</Route>
          <Route path="/runs" component={RunsPage} />
          <Route path="/runs/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
          <Route path="/fleet" component={FleetPage} />
          <Route path="/schedules" component={SchedulesPage} />
          <Route path="/settings" component={SettingsPage} />
          <NotFound title="The dashboard has no such page" href="/">
            Go to the overview
          </NotFound>
        </Switch>
      </Suspense>
    </Boundary>
  );
}

export function App() {
  const current = access.use();
  if (current.state === 'checking') return <Loading />;
  if (current.state === 'out') return <SignIn reason={current.reason} />;
  return (
    <Shell>
      <Pages />
    </Shell>
  );
}
