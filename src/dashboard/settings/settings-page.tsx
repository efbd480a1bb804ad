import { useSettings } from '../plane/queries.ts';
import { useIsAdmin } from '../plane/sign-in.ts';
import { Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Database } from './database.tsx';
import { Forges } from './forges.tsx';
import { PlaneSettings } from './plane-settings.tsx';
import { Targets } from './targets.tsx';
import { ThisBrowser } from './this-browser.tsx';
import { Tokens } from './tokens.tsx';

export default function SettingsPage() {
  const isAdmin = useIsAdmin();
  return (
    <Page title="Settings">
      <div className="columns">
        <div className="stack">
          <Loaded query={useSettings()}>{(settings) => <PlaneSettings settings={settings} />}</Loaded>
        </div>
        <div className="stack">
          <ThisBrowser />
          <Database />
          {isAdmin && <Targets />}
          {isAdmin && <Forges />}
          {isAdmin && <Tokens />}
        </div>
      </div>
    </Page>
  );
}
