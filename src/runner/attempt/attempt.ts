// One attempt of a job, from its assignment to its outcome.
import type { Client } from '../../client/client.ts';
import { type Permissions, permits } from '../../protocol/backends.ts';
import { runsCommands } from '../../protocol/capabilities.ts';
import type { Assignment, Outcome } from '../../protocol/exchange.ts';
import { JOB_TYPES } from '../../protocol/job-types.ts';
import { shortId } from '../../protocol/text.ts';
import { adapterOf } from '../agents/adapters.ts';
import type { TurnEnd } from '../agents/turn.ts';
import type { Takeover } from '../attach/takeover.ts';
import { errorMessage } from '../errors.ts';
import { type Artifact, Artifacts } from '../files/artifacts.ts';
import { Attachments } from '../files/attachments.ts';
import { type Owner, SHELL_IS_OFF } from '../owner/owner.ts';
import { serversFor } from '../owner/project-servers.ts';
import { Refusal } from '../refusal.ts';
import { Keeper } from '../sandbox/keeper.ts';
import { isConfined, sandboxPlan } from '../sandbox/plan.ts';
import { letsJobsRunCode } from '../settings.ts';
import type { Mailbox } from '../talk/mailbox.ts';
import { resolveFolder } from '../workspace/folder.ts';
import { GitError } from '../workspace/git/launch.ts';
import type { Attempt, TurnSettings, Updater } from './context.ts';
import { JobWorktree } from './job-worktree.ts';
import { Progress } from './progress.ts';
import { originalFolder } from './project.ts';
import { paragraphs, taskPrompt } from './prompt.ts';
import { Rounds } from './rounds.ts';

/** A shell job that ends within this time tells its folder, output and outcome in one exchange. */
const SHELL_FOLDER_DELAY_MS = 1000;

const COMMANDS_ARE_OFF =
  'verify and worktree.setup are shell lines, which are off on this runner. To allow them, start it with BIFROST_SHELL=1.';

export interface AttemptContext extends Pick<TurnSettings, 'stateFolder' | 'now' | 'signal' | 'deadlineFile'> {
  owner: Owner;
  updater: Updater;
  mailbox: Mailbox;
  takeover?: Takeover;
  client: Client;
  /** They are handed in before the outcome. */
  keepArtifacts(artifacts: Artifact[]): void;
}

export const handedBack = (reason: string): Outcome => ({ result: 'handed_back', error: reason });

export const LEASE_RAN_OUT = 'The runner could not renew the lease of this portable job in time, so it stopped it.';

const PARKED: Outcome = { ...handedBack('The job is waiting for an answer.'), parked: true };

function grantPermissions({ type, payload }: Assignment, most: Permissions, warnings: string[]): Permissions {
  const asked = JOB_TYPES[type].readOnly ? 'read' : (payload.permissions ?? most);
  if (permits(most, asked)) return asked;
  warnings.push(
    `The job asked for "${asked}" permissions and ran with "${most}", the most that this runner allows. To allow more, start it with BIFROST_PERMISSIONS=${asked}.`,
  );
  return most;
}

function requireShell({ backend, payload }: Assignment, owner: Owner): void {
  if (backend === 'shell' && !letsJobsRunCode(owner.settings)) throw new Refusal('permission', SHELL_IS_OFF);
  if (runsCommands(payload) && !letsJobsRunCode(owner.settings)) throw new Refusal('permission', COMMANDS_ARE_OFF);
}

/** Gives the outcome of a job that must be confined where that has just become impossible. It then waits. */
export function beginConfined(
  assignment: Assignment,
  { owner, updater, stateFolder }: AttemptContext,
): Outcome | undefined {
  if (!isConfined(assignment, owner)) return undefined;
  const fault = owner.sandboxSupport.look();
  if (fault) return handedBack(fault);
  Keeper.prepare(stateFolder, owner.environment);
  // An earlier attempt of a job that did not ask may have run outside.
  if (assignment.payload.sandbox || !assignment.previous)
    updater.record({ work: { sandboxed: true } }, SHELL_FOLDER_DELAY_MS);
  return undefined;
}

export function turnSettings(assignment: Assignment, context: AttemptContext, warnings: string[]): TurnSettings {
  const { owner, stateFolder, now, signal, deadlineFile } = context;
  const { jobId, backend, payload } = assignment;
  const added = owner.agents.find(({ name }) => name === backend);
  const permissions = grantPermissions(assignment, owner.settings.permissions, warnings);
  const inactivitySeconds =
    payload.inactivitySeconds ?? (backend === 'shell' ? null : adapterOf({ backend, added }).inactivitySeconds);
  // Where a job with a worktree worked before is that worktree, and not the folder that it asks for.
  const folder = payload.worktree
    ? originalFolder(payload, owner)
    : resolveFolder(assignment, owner.roots, owner.home, backend !== 'shell' && permissions !== 'read');
  const inherited = assignment.inputs.filter(({ output }) => output !== undefined);
  return {
    stateFolder,
    now,
    signal,
    deadlineFile,
    backend,
    added,
    folder,
    model: assignment.model ?? undefined,
    effort: payload.effort,
    permissions,
    mostPermissions: owner.settings.permissions,
    answerOnly: JOB_TYPES[assignment.type].readOnly,
    allowedCommands: owner.settings.allowedCommands,
    protectedPaths: backend === 'shell' ? [] : owner.protectedPaths(),
    tokenPaths: backend === 'shell' ? [] : owner.tokenPaths(),
    sandbox: sandboxPlan(assignment, folder, owner, warnings),
    environment: owner.environment,
    extraVariables: { BIFROST_JOB_ID: jobId },
    inputs: inherited.length > 0 ? inherited : undefined,
    onStart: (command) => owner.log.info(`Job ${shortId(jobId)} runs a command.`, { jobId, command }),
    timeoutMs: (payload.timeoutSeconds ?? JOB_TYPES[assignment.type].timeoutSeconds) * 1000,
    inactivityMs: inactivitySeconds === null ? undefined : inactivitySeconds * 1000,
  };
}

function outcomeOf(turn: TurnEnd, signal: AbortSignal): Outcome {
  switch (turn.result) {
    case 'done':
      return { result: 'done' };
    case 'failed': {
      const { errorKind, error, resetAt, modelOnly } = turn;
      // A service manager signals the agent along with the runner, so it may have died a moment before we stopped it.
      if (errorKind === 'agent' && signal.aborted) return handedBack(String(signal.reason));
      return { result: 'failed', errorKind, error, resetAt, modelOnly };
    }
    case 'stopped':
      return handedBack(signal.aborted ? String(signal.reason) : LEASE_RAN_OUT);
    case 'unknown_session':
      return { result: 'failed', errorKind: 'agent', error: 'The CLI could not start a session. Try it by hand.' };
  }
}

export function failureOf(error: unknown): Outcome {
  if (error instanceof Refusal) return { result: 'failed', errorKind: error.errorKind, error: error.message };
  const text =
    error instanceof GitError
      ? `Git failed in the job's worktree: ${error.message}\nPut that right on the runner's machine, then retry the job.`
      : errorMessage(error);
  return { result: 'failed', errorKind: 'setup', error: text };
}

async function work(attempt: Attempt, task: string, asked: TurnSettings, worktree?: JobWorktree): Promise<Outcome> {
  const { owner, updater, warnings } = attempt;
  const { backend, permissions, signal } = asked;
  if (signal.aborted) return handedBack(String(signal.reason));
  const folder = worktree?.folder() ?? asked.folder;
  updater.record({ folder }, backend === 'shell' ? SHELL_FOLDER_DELAY_MS : 0);
  const reason = await attempt.takeover?.pass(attempt, { ...asked, folder });
  if (reason) return handedBack(reason);
  const kind = backend === 'shell' ? undefined : adapterOf(asked).projectServers;
  const settings = { ...asked, folder, servers: serversFor(kind, { folder, permissions }, asked.folder, attempt) };
  const rounds = new Rounds(attempt, paragraphs(task, await worktree?.startMerging()), settings, worktree);
  const agentWrites = backend !== 'shell' && permissions !== 'read';
  const ended = agentWrites ? owner.guarding(folder, warnings, () => rounds.run()) : rounds.run();
  const outcome = await ended.then(
    (end) => (end.result === 'stopped' && rounds.isParked ? PARKED : outcomeOf(end, signal)),
    failureOf,
  );
  return { ...outcome, ...rounds.summary };
}

/** The work is committed however the job ended, and a job whose work could not be is not done. */
async function closing(worktree: JobWorktree, outcome: Outcome, warnings: string[]): Promise<Outcome> {
  try {
    return { ...outcome, patch: await worktree.close(outcome.result === 'done') };
  } catch (error) {
    if (outcome.result === 'done') return { ...outcome, ...failureOf(error) };
    if (errorMessage(error) !== outcome.error) warnings.push(errorMessage(error));
    return outcome;
  }
}

/** Never rejects: whatever goes wrong is in the outcome. Stopped from the start, it only commits what a crash left. */
export async function runAttempt(assignment: Assignment, context: AttemptContext): Promise<Outcome> {
  const { owner, updater, mailbox, takeover, signal } = context;
  if (assignment.talk) mailbox.receive(assignment.talk);
  const warnings: string[] = [];
  const attachments = new Attachments(assignment, context.stateFolder);
  const artifacts = new Artifacts(assignment.payload.artifacts, owner);
  const attempt = {
    assignment,
    owner,
    updater,
    mailbox,
    takeover,
    warnings,
    artifacts,
    progress: new Progress(assignment, updater),
  };
  try {
    requireShell(assignment, owner);
    const unconfined = beginConfined(assignment, context);
    if (unconfined) return unconfined;
    const settings = { ...turnSettings(assignment, context, warnings), attachmentsFolder: attachments.folder };
    await attachments.fetch(context.client, signal, warnings);
    const task = paragraphs(taskPrompt(assignment, owner.home), attachments.note);
    const worktree = await JobWorktree.open(attempt, settings);
    const outcome = await work(attempt, task, settings, worktree).catch(failureOf);
    if (takeover?.isOccupied) {
      worktree?.leave();
      return { ...outcome, warnings };
    }
    warnings.push(...(await artifacts.finish(outcome, worktree?.folder() ?? settings.folder)));
    context.keepArtifacts(artifacts.files);
    return { ...(worktree ? await closing(worktree, outcome, warnings) : outcome), warnings };
  } catch (error) {
    return { ...(signal.aborted ? handedBack(String(signal.reason)) : failureOf(error)), warnings };
  } finally {
    await attachments.remove();
  }
}
