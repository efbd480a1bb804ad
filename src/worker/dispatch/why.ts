// Every job can say why it is in its state, and what would move it on.

import prettyMs from 'pretty-ms';
import type { Usage, Why } from '../../protocol/job.ts';
import type { PlaneVariables, Settings } from '../../protocol/plane-settings.ts';
import { shellWord, shortId } from '../../protocol/text.ts';
import { blockingHold, silenceDeadline } from '../fleet/rules.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import type { JobRow } from '../jobs/schema.ts';
import { iso } from '../time.ts';
import { nextDayAt } from '../usage/days.ts';
import { carryOnAdvice } from './aftermath.ts';
import { dayCapInTheWay, type FolderLock, isDrainingFor, lockInTheWay } from './gates.ts';
import { hasBackend, type Needs, needsOf, REQUIREMENT_NAMES, REQUIREMENTS, type Requirement } from './needs.ts';
import { currentChoice, missingBackend, suitedRunners } from './placement.ts';

export interface Situation {
  runners: readonly RunnerRow[];
  loadOf: (runner: RunnerRow) => number;
  locks: FolderLock[];
  settings: Settings;
  spentToday: Usage | undefined;
  variables: PlaneVariables;
  now: number;
}

const because = (code: string, summary: string, fix: string | null = null, runner: string | null = null): Why => ({
  code,
  summary,
  fix,
  runner,
});

const span = (ms: number): string => prettyMs(Math.max(1000, ms), { unitCount: 2, secondsDecimalDigits: 0 });
const when = (at: number, now: number): string => `${iso(at)} (in ${span(at - now)})`;
const names = (runners: readonly RunnerRow[]): string =>
  runners
    .slice(0, 5)
    .map(({ name }) => name)
    .join(', ') + (runners.length > 5 ? ` and ${runners.length - 5} more` : '');
const lastHeard = (runner: RunnerRow, now: number): string =>
  `last heartbeat ${span(now - runner.lastHeartbeatAt)} ago`;

export const startAgain = ({ name, spoolId }: RunnerRow): string =>
  spoolId === null
    ? `Start the script that acts as the runner "${name}" again.`
    : `Start the runner on ${name} again: bifrost runner (or bifrost up)`;

export function why(job: JobRow, situation: Situation): Why {
  const { now } = situation;
  const id = shortId(job.id);
  const { runnerName } = job;
  const holder = situation.runners.find(({ name }) => name === job.boundTo);
  if (holder && !holder.online && (job.status === 'running' || job.status === 'pending')) {
    return whyStale(job, holder, situation);
  }
  switch (job.status) {
    case 'pending':
      return whyPending(needsOf(job), situation);
    case 'scheduled':
      if (job.awaiting.length > 0) {
        const ids = job.awaiting.map(shortId);
        return because('dependency', `It comes after ${ids.join(', ')}, not done yet.`, `See: bifrost why ${ids[0]}`);
      }
      return because('scheduled', `It is scheduled for ${when(job.wakeAt ?? now, now)}.`);
    case 'running': {
      const summary = `It is running on ${runnerName}, attempt ${job.attempt} of ${job.maxAttempts}.`;
      return because('running', summary, null, runnerName);
    }
    case 'rate_limited': {
      const next =
        job.wakeAt === null
          ? 'It has autoRetry: false, so it waits for you.'
          : `It goes on by itself at ${when(job.wakeAt, now)}.`;
      return because('rate_limited', `${job.error}\n${next}`, `To try now: bifrost resume ${id}`, runnerName);
    }
    case 'done':
      return because('done', ['It is done.', ...job.warnings].join('\n'), null, runnerName);
    case 'cancelled':
      return because(
        'cancelled',
        job.error ? `It was cancelled: ${job.error}` : 'It was cancelled.',
        carryOnAdvice(job),
        runnerName,
      );
    case 'failed':
      return because('failed', `It failed (${job.errorKind}): ${job.error}`, fixForFailure(job), runnerName);
  }
}

function fixForFailure(job: JobRow): string {
  const retry = `bifrost retry ${shortId(job.id)}`;
  if (job.errorKind === 'model') return `Run it with another model: ${retry} --model MODEL`;
  const needsMending = ['spawn', 'auth', 'billing', 'permission', 'setup', 'dependency'].includes(job.errorKind ?? '');
  if (needsMending) return `Mend what the error names, then: ${retry}`;
  return job.sessionId && job.error?.includes(retry)
    ? `Start afresh as the error says, or carry on in the same session: bifrost resume ${shortId(job.id)}`
    : carryOnAdvice(job);
}

function whyStale(job: JobRow, holder: RunnerRow, { variables, now }: Situation): Why {
  const deadline = when(silenceDeadline(holder, job.portable ? 'movePortable' : 'failBound', variables), now);
  const then = job.portable ? 'moves to another runner' : 'fails as runner_lost';
  return because(
    'stale',
    `Its runner, ${holder.name}, is offline (${lastHeard(holder, now)}). The job goes on when that returns, or ${then} at ${deadline}.`,
    startAgain(holder),
    holder.name,
  );
}

function whyPending(needs: Needs, { runners, loadOf, locks, settings, spentToday, now }: Situation): Why {
  if (settings.paused) return because('paused', 'The queue is paused.', 'Resume it: bifrost queue resume');
  let candidates = runners;
  for (const requirement of REQUIREMENT_NAMES) {
    const meeting = candidates.filter((runner) => REQUIREMENTS[requirement](needs, runner));
    if (meeting.length === 0) return whyUnmatched(requirement, needs, candidates);
    candidates = meeting;
  }
  const cap = dayCapInTheWay(needs, settings, spentToday);
  if (cap) {
    const summary = `Today's jobs have spent ${cap}. It waits for the new day, at ${when(nextDayAt(now, settings.timeZone), now)}.`;
    return because('budget', summary, 'To go on now, raise the cap: bifrost budget --help');
  }
  const suited = suitedRunners(needs, runners);
  const choice = currentChoice(needs, suited, now);
  const roomOn = (runner: RunnerRow) => (runner.profile.slots ?? Number.MAX_SAFE_INTEGER) - loadOf(runner);
  const obstacles = (runner: RunnerRow) =>
    [
      !runner.online,
      runner.profile.unavailable,
      isDrainingFor(needs, runner),
      choice && blockingHold(runner, choice, now),
      lockInTheWay(needs, runner, locks),
      roomOn(runner) <= 0,
    ].reduce((weight: number, obstacle) => weight * 2 + (obstacle ? 1 : 0), 0);
  // The runner that is nearest to taking the job explains it.
  const [runner] = suited
    .filter((other) => choice && hasBackend(other, choice.backend))
    .toSorted((a, b) => obstacles(a) - obstacles(b) || roomOn(b) - roomOn(a));
  if (!runner || !choice) return whyUnmatched('backend', needs, suited);

  const { name, profile } = runner;
  if (!runner.online) {
    const summary = `No runner that could take it is online. ${name} could (${lastHeard(runner, now)}).`;
    return because(
      'runner_offline',
      summary,
      `${startAgain(runner)}\nIf it is gone for good: bifrost runners forget ${shellWord(name)}`,
      name,
    );
  }
  if (profile.unavailable)
    return because('runner_unavailable', `${name} takes no jobs just now.`, profile.unavailable, name);
  if (isDrainingFor(needs, runner)) {
    return because(
      'draining',
      `${name} is draining, so it takes no new jobs.`,
      `bifrost runners undrain ${shellWord(name)}`,
      name,
    );
  }
  const hold = blockingHold(runner, choice, now);
  if (hold) {
    const next = hold.trialJobId
      ? `Job ${shortId(hold.trialJobId)} is trying it now.`
      : `One job tries it at ${when(Date.parse(hold.until), now)}.`;
    const release = `bifrost runners release ${shellWord(name)} --backend ${hold.backend}`;
    const what = `${hold.model ?? hold.backend} on ${name}`;
    if (hold.kind === 'reserve')
      return because('reserve', `${what}: ${hold.reason} ${next}`, `To go on now: ${release}`, name);
    return hold.kind === 'rate_limit'
      ? because('cooldown', `${what} is cooling down after a rate limit. ${next}`, `To try now: ${release}`, name)
      : because(
          'held',
          `${what} is held (${hold.kind}): ${hold.reason}\n${next}`,
          `Mend that, then save .env or run: ${release}`,
          name,
        );
  }
  const lock = lockInTheWay(needs, runner, locks);
  if (lock) {
    const summary = `It waits its turn: job ${shortId(lock.id)} has ${lock.lockedFolder} on ${name} until it ends, through any rate limit.`;
    return because(
      'folder_busy',
      summary,
      `See: bifrost why ${shortId(lock.id)}\nFor jobs that run side by side, submit with --worktree, or with --no-exclusive.`,
      name,
    );
  }
  if (roomOn(runner) <= 0) {
    const summary = `It waits for a free slot: ${name} is running ${loadOf(runner)} of ${profile.slots}.`;
    return because('runner_busy', summary, 'To run more at once, raise BIFROST_SLOTS or add a runner.', name);
  }
  const how = runner.spoolId ? 'at its next contact with the plane' : 'when it next claims a job';
  return because('starting', `${name} can take it, ${how}.`, null, name);
}

function whyUnmatched(requirement: Requirement, needs: Needs, nearest: readonly RunnerRow[]): Why {
  const asked = `It has been compared with ${names(nearest)}.`;
  switch (requirement) {
    case 'name': {
      const name = needs.boundTo ?? needs.runner;
      if (!name)
        return because('no_runner', 'No runner has connected yet.', 'Start one: bifrost runner (or bifrost up)');
      const known = nearest.length > 0 ? ` The known runners: ${names(nearest)}.` : '';
      const fix = `Start it: BIFROST_RUNNER_NAME=${shellWord(name)} bifrost runner`;
      return because('no_runner', `It is for the runner "${name}", which has not connected.${known}`, fix);
    }
    case 'backend':
      return because('no_backend', 'No runner has its backend.', missingBackend(needs, nearest));
    case 'labels': {
      const labels = needs.labels.join(',');
      const fix = `Start a runner with BIFROST_LABELS=${shellWord(labels)}`;
      return because('no_labels', `No runner has all of its labels: ${labels}. ${asked}`, fix);
    }
    case 'capabilities': {
      const summary = `No runner supports all that it asks for: ${needs.capabilities.join(', ')}. ${asked}`;
      return because('no_capability', summary, 'Upgrade Bifrost on the runner, and start it again.');
    }
    case 'shell':
      return because(
        'no_shell',
        `No runner allows its verify or setup command. ${asked}`,
        'Start the runner with BIFROST_SHELL=1.',
      );
    case 'folder': {
      const where = `On the machine that has the folder, run: bifrost root add`;
      return needs.project
        ? because(
            'no_project',
            `No runner has a root named "${needs.project}". ${asked}`,
            `${where} ${shellWord(`${needs.project}=PATH`)}`,
          )
        : because(
            'no_root',
            `No runner allows the folder ${needs.cwd}. ${asked}`,
            `${where} ${shellWord(needs.cwd ?? '')}`,
          );
    }
  }
}
