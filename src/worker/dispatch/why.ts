// Every job can say why it is in its state, and what would move it on.

import prettyMs from 'pretty-ms';
import { answerAdvice, questionText } from '../../protocol/asking.ts';
import { allowCloning } from '../../protocol/fleet-warnings.ts';
import type { Why } from '../../protocol/job.ts';
import { failedText } from '../../protocol/job-status.ts';
import { type Needs, needsOfQueue } from '../../protocol/needs.ts';
import { type FolderLock, lackOf, type Mismatch, optionsFor, unmetNeeds } from '../../protocol/obstacles.ts';
import type { PlaneVariables, Settings } from '../../protocol/plane-settings.ts';
import type { Hold } from '../../protocol/runner.ts';
import { shellWord, shortId } from '../../protocol/text.ts';
import { silenceDeadline } from '../fleet/rules.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { currentError, errandCommand, iterateCommand, wholeOf } from '../jobs/advice.ts';
import { attachedBy } from '../jobs/record.ts';
import type { JobRow } from '../jobs/schema.ts';
import { iso } from '../time.ts';
import { nextDayAt } from '../usage/days.ts';
import { carryOnAdvice } from './aftermath.ts';
import { bestOption, missingBackend } from './placement.ts';

export interface Situation {
  runners: readonly RunnerRow[];
  loadOf: (runner: RunnerRow) => number;
  locks: ReadonlyMap<string, FolderLock>;
  settings: Settings;
  dayCap: string | undefined;
  variables: PlaneVariables;
  now: number;
}

export const because = (
  code: string,
  summary: string,
  fix: string | null = null,
  runner: string | null = null,
): Why => ({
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

/** It does not look at the payload, which a view therefore need not read. */
export function why(job: JobRow, situation: Situation): Why {
  const { now } = situation;
  const id = shortId(job.id);
  const { runnerName } = job;
  if (job.question) {
    const summary = `It waits for a person. ${questionText(job.question)}`;
    return because('question', summary, answerAdvice(job.id, job.question), runnerName);
  }
  const holder = situation.runners.find(({ name }) => name === job.boundTo);
  if (holder && !holder.online && (job.status === 'running' || job.status === 'pending')) {
    return whyStale(job, holder, situation);
  }
  switch (job.status) {
    case 'pending':
      return whyPending(needsOfQueue(job.queue ?? ''), situation);
    case 'scheduled':
      if (job.awaiting.length > 0) {
        const ids = job.awaiting.map(shortId);
        return because('dependency', `It comes after ${ids.join(', ')}, not done yet.`, `See: bifrost why ${ids[0]}`);
      }
      return because('scheduled', `It is scheduled for ${when(job.wakeAt ?? now, now)}.`);
    case 'running': {
      const person = attachedBy(job);
      if (person) {
        const summary = `${person} is attached to it on ${runnerName}. Its agent is paused, and no time limit runs.`;
        return because('attached', summary, 'It goes on when they exit, or their terminal is closed.', runnerName);
      }
      const attempt = job.errand?.landing ? '' : `, attempt ${job.attempt} of ${job.maxAttempts}`;
      const summary = `It is running on ${runnerName}${attempt}.`;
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
        fixElsewhere(job) ?? carryOnAdvice(job),
        runnerName,
      );
    case 'failed':
      return because(
        'failed',
        `It ${failedText(job)}: ${currentError(job)}`,
        fixElsewhere(job) ?? fixForFailure(job),
        runnerName,
      );
  }
}

/** For a job that did not get done, and is not the one to go on from. */
function fixElsewhere(job: JobRow): string | undefined {
  const { runId, successorId, errand } = job;
  if (successorId) return `Job ${shortId(successorId)} has taken it up. See: bifrost show ${shortId(successorId)}`;
  if (runId) return `It is a task of a run. If that has failed, mend the cause, then: ${iterateCommand(runId)}`;
  if (errand) return `It was part of ${wholeOf(job)}. To try again: ${errandCommand(job)}`;
  return undefined;
}

function fixForFailure(job: JobRow): string {
  const retry = `bifrost retry ${shortId(job.id)}`;
  if (job.errorKind === 'model') return `Run it with another model: ${retry} --model MODEL`;
  if (job.errorKind === 'permission' && job.work?.denied?.length) {
    return `To allow what it was denied, and go on in the same session: bifrost resume ${shortId(job.id)} --allow`;
  }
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

function whyPending(needs: Needs, situation: Situation): Why {
  const { runners, loadOf, settings, now } = situation;
  if (settings.paused) return because('paused', 'The queue is paused.', 'Resume it: bifrost queue resume');
  const roomOn = (runner: RunnerRow) => (runner.profile.slots ?? Number.MAX_SAFE_INTEGER) - loadOf(runner);
  const best = bestOption(needs, runners, { ...situation, roomOn });
  if (!best) {
    const [{ kind, nearest } = { kind: 'name' as const, nearest: [] }] = unmetNeeds(
      optionsFor(needs, runners, situation),
    );
    return whyUnmatched(kind, needs, nearest);
  }
  const {
    runner,
    obstacles: [obstacle],
  } = best;
  const { name, profile } = runner;
  const here = (code: string, summary: string, fix: string | null = null) => because(code, summary, fix, name);
  switch (obstacle?.kind) {
    case 'budget': {
      const summary = `Today's jobs have spent ${obstacle.cap}. It waits for the new day, at ${when(nextDayAt(now, settings.timeZone), now)}.`;
      return because('budget', summary, 'To go on now, raise the cap: bifrost budget --help');
    }
    case 'offline':
      return here(
        'runner_offline',
        `No runner that could take it is online. ${name} could (${lastHeard(runner, now)}).`,
        `${startAgain(runner)}\nIf it is gone for good: bifrost runners forget ${shellWord(name)}`,
      );
    case 'unavailable':
      return here('runner_unavailable', `${name} takes no jobs just now.`, profile.unavailable);
    case 'draining':
      return here(
        'draining',
        `${name} is draining, so it takes no new jobs.`,
        `bifrost runners undrain ${shellWord(name)}`,
      );
    case 'hold':
      return whyHeld(obstacle.hold, name, now);
    case 'lock':
      return here(
        'folder_busy',
        `It waits its turn: job ${shortId(obstacle.lock.id)} has ${obstacle.lock.lockedFolder} on ${name} until it ends, through any rate limit.`,
        `For jobs that run side by side, submit with --worktree, or with --no-exclusive.\nAbout that job: bifrost why ${shortId(obstacle.lock.id)}`,
      );
    case 'busy':
      return here(
        'runner_busy',
        `It waits for a free slot: ${name} is running ${loadOf(runner)} of ${profile.slots}.`,
        'To run more at once, raise BIFROST_SLOTS or add a runner.',
      );
    default:
      return here(
        'starting',
        `${name} can take it, ${runner.spoolId ? 'at its next contact with the plane' : 'when it next claims a job'}.`,
      );
  }
}

function whyHeld(hold: Hold, name: string, now: number): Why {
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

function whyUnmatched(mismatch: Mismatch, needs: Needs, nearest: readonly RunnerRow[]): Why {
  const asked = `It has been compared with ${names(nearest)}.`;
  switch (mismatch) {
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
      const fix = lackOf(needs.capabilities, nearest) ?? 'Upgrade Bifrost on the runner, and start it again.';
      return because('no_capability', summary, fix);
    }
    case 'shell':
      return because(
        'no_shell',
        `No runner allows its verify or setup command, or the commands of its allow. ${asked}`,
        'Start the runner with BIFROST_SHELL=1.',
      );
    case 'folder': {
      if (needs.repo)
        return because('no_repo', `No runner may clone ${needs.repo}. ${asked}`, allowCloning(needs.repo));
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
