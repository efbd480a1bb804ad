import './runner-card.css';
import { Link } from 'wouter';
import type { Hold, Runner } from '../../protocol/runner.ts';
import { agentOf } from '../jobs/job-state.ts';
import { client } from '../plane/client.ts';
import { useIsAdmin } from '../plane/sign-in.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Advice } from '../ui/advice.tsx';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Facts } from '../ui/facts.tsx';
import { Notice } from '../ui/notice.tsx';
import { Ago, Countdown } from '../ui/time.tsx';

const HOLD_WORDS: Record<Hold['kind'], string> = {
  rate_limit: 'is cooling down',
  auth: 'is held: it is not signed in',
  billing: 'is held for billing',
  reserve: "is held for its owner's reserve",
};

function HoldNotice({ runner, hold }: { runner: string; hold: Hold }) {
  const release = (
    <ActionButton action={() => client.runners.release(runner, { backend: hold.backend })}>Release</ActionButton>
  );
  return (
    <Notice tone="warn" action={useIsAdmin() && release}>
      <strong>
        {agentOf(hold)} {HOLD_WORDS[hold.kind]}.
      </strong>{' '}
      {hold.trialJobId ? (
        <Link href={`/remote/${hold.trialJobId}`}>A job is trying it now.</Link>
      ) : (
        <>
          A job may try it <Countdown to={hold.until} />.
        </>
      )}
      <p className="muted">
        <Advice text={hold.reason} />
      </p>
    </Notice>
  );
}

function RunnerActions({ runner: { name, online, draining } }: { runner: Runner }) {
  const { drain, undrain, forget } = client.runners;
  const askToForget = () => confirm('Forget', name, 'It leaves this list until it connects again.', () => forget(name));
  return (
    <>
      <ActionButton action={() => (draining ? undrain : drain)(name)}>{draining ? 'Undrain' : 'Drain'}</ActionButton>
      {!online && <ActionButton action={askToForget}>Forget</ActionButton>}
    </>
  );
}

const Load = ({ runner: { name, activeJobs, slots } }: { runner: Runner }) => (
  <span className="cluster">
    {slots !== null && <progress className="slots" max={slots} value={activeJobs} aria-label="Slots in use" />}
    <Link href={`/remote?${new URLSearchParams({ status: 'running', runner: name })}`}>
      {activeJobs} {slots !== null && `of ${slots} `}in use
    </Link>
  </span>
);

const Lack = ({ what, reason }: { what: string; reason: string }) => (
  <details>
    <summary>{what}</summary>
    <p className="muted">{reason}</p>
  </details>
);

function sandboxOf({ capabilities, sandbox, lacks }: Runner) {
  if (lacks?.sandbox) return <Lack what="None" reason={lacks.sandbox} />;
  if (!capabilities?.includes('sandbox')) return undefined;
  return sandbox === 'always' ? 'For every job' : 'For jobs that ask';
}

export function RunnerCard({ runner }: { runner: Runner }) {
  const { name, online, draining, roots, repos = [] } = runner;
  const missing = Object.entries(runner.missing);
  const title = (
    <span className="cluster">
      {name} <Badge state={online ? 'online' : 'offline'} /> {draining && <Badge state="draining" />}
    </span>
  );
  return (
    <Card title={title} aside={useIsAdmin() && <RunnerActions runner={runner} />}>
      {!online && (
        <Notice>
          To bring it back, run this on {name}: <code>bifrost runner</code> (or <code>bifrost up</code>). If its token
          was revoked, it needs a new one from Add a runner.
        </Notice>
      )}
      {online && runner.unavailable && <Notice tone="warn">{runner.unavailable}</Notice>}
      {runner.holds.map((hold) => (
        <HoldNotice key={agentOf(hold)} runner={name} hold={hold} />
      ))}
      <Facts
        facts={{
          Slots: <Load runner={runner} />,
          Backends: runner.backends.join(', ') || 'None',
          Lacks:
            missing.length > 0 &&
            missing.map(([backend, reason]) => <Lack key={backend} what={backend} reason={reason} />),
          Folders: roots ? <pre>{roots.map(({ path }) => path).join('\n')}</pre> : 'Any',
          Clones: repos.length > 0 && <pre>{repos.join('\n')}</pre>,
          Permissions: runner.permissions,
          Sandbox: sandboxOf(runner),
          Labels: runner.labels.join(', '),
          Heartbeat: <Ago at={runner.lastHeartbeatAt} />,
          Version: runner.version,
        }}
      />
    </Card>
  );
}
