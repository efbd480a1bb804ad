import './indicator.css';
import { CloudOff, Radio, Unplug } from 'lucide-react';
import { Link } from 'wouter';
import type { Runner } from '../../protocol/runner.ts';
import { counted } from '../../protocol/text.ts';
import { connection } from '../plane/feed.ts';
import { useRunners } from '../plane/use-runners.ts';
import { Ago } from '../ui/time.tsx';

const LOST = { tone: 'warn', Icon: CloudOff, title: 'No connection', detail: 'Reconnecting…' };

function fleetState(runners: Runner[]) {
  const online = runners.filter((runner) => runner.online).length;
  if (online > 0) {
    const detail = `${online < runners.length ? `${online} of ` : ''}${counted(runners.length, 'runner')}`;
    return { tone: 'good', Icon: Radio, title: 'Online', detail };
  }
  const last = runners
    .map((runner) => runner.lastHeartbeatAt)
    .sort()
    .at(-1);
  const detail = last ? (
    <>
      Last heartbeat <Ago at={last} />
    </>
  ) : (
    'No runner yet'
  );
  return { tone: 'bad', Icon: Unplug, title: 'Offline', detail };
}

export function Indicator() {
  const runners = useRunners().data;
  const state = connection.use() === 'lost' ? LOST : runners && fleetState(runners);
  return (
    <Link href="/fleet" className="indicator" data-tone={state?.tone ?? 'plain'}>
      {state && <state.Icon />}
      <strong role="status">{state?.title ?? 'Connecting'}</strong>
      <span>{state?.detail}</span>
    </Link>
  );
}
