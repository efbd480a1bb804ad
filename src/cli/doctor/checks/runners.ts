import type { Runner } from '../../../protocol/runner.ts';
import { counted, shellWord } from '../../../protocol/text.ts';
import { fromNow } from '../../output/time-text.ts';
import { advice, type Finding, fault, faultFrom, fine, withPlane } from '../finding.ts';

/** A laptop that is shut is no fault while another runner is up and no job is left on it. */
function stateOf(runner: Runner, isAnyOnline: boolean): Finding {
  const { name, online, lastHeartbeatAt, activeJobs, slots, unavailable, draining } = runner;
  if (!online) {
    const detail = `${name} is offline, with ${counted(activeJobs, 'job')}. Its last heartbeat was ${fromNow(lastHeartbeatAt)}.`;
    const fix = `On its machine, run: bifrost runner (or bifrost up). If it is gone for good: bifrost runners forget ${shellWord(name)}`;
    return (isAnyOnline && activeJobs === 0 ? advice : fault)(detail, fix);
  }
  if (unavailable) {
    const finding = faultFrom(unavailable, 'See its log.');
    return { ...finding, detail: `${name} takes no jobs. ${finding.detail}` };
  }
  if (draining)
    return advice(`${name} is draining, and takes no new jobs.`, `bifrost runners undrain ${shellWord(name)}`);
  return fine(`${name} is online, running ${activeJobs}${slots === null ? '' : ` of ${slots}`}.`);
}

export const checkRunners = withPlane(({ runners }) => {
  if (runners.length === 0) return [fault('No runner has connected.', 'Start one: bifrost runner')];
  const isAnyOnline = runners.some(({ online }) => online);
  return runners.map((runner) => stateOf(runner, isAnyOnline));
});
