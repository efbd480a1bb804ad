// One lease of a job, from its assignment to its outcome.
import { INACTIVITY_SECONDS, type Permissions, permits } from '../../protocol/backends.ts';
import type { Assignment, Outcome } from '../../protocol/exchange.ts';
import { JOB_TYPES } from '../../protocol/job-types.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { cutMiddle } from '../../protocol/text.ts';
import { runTurn } from '../agents/run-turn.ts';
import type { TurnResult } from '../agents/turn.ts';
import { errorMessage } from '../errors.ts';
import { type Owner, SHELL_IS_OFF } from '../owner/owner.ts';
import { Conversation, type Reporter, type TurnSettings } from './conversation.ts';
import { resolveFolder } from './folder.ts';
import { taskPrompt } from './prompt.ts';
import { Refusal } from './refusal.ts';

/** A shell job that ends within this time tells its folder, output and outcome in one exchange. */
const SHELL_FOLDER_DELAY_MS = 1000;

export interface AttemptContext extends Pick<TurnSettings, 'stateFolder' | 'now' | 'signal' | 'deadlineFile'> {
  owner: Owner;
  reporter: Reporter;
}

export const handedBack = (reason: string): Outcome => ({ result: 'handed_back', error: reason });

export const LEASE_RAN_OUT = 'The runner could not renew the lease of this portable job in time, so it stopped it.';

function grantPermissions({ type, payload }: Assignment, most: Permissions, warnings: string[]): Permissions {
  const asked = JOB_TYPES[type].readOnly ? 'read' : (payload.permissions ?? most);
  if (permits(most, asked)) return asked;
  warnings.push(
    `The job asked for "${asked}" permissions and ran with "${most}", the most that this runner allows. To allow more, start it with BIFROST_PERMISSIONS=${asked}.`,
  );
  return most;
}

function turnSettings(assignment: Assignment, context: AttemptContext, warnings: string[]): TurnSettings {
  const { owner, reporter: _, ...fromLease } = context;
  const { backend, payload } = assignment;
  if (backend === 'shell' && !owner.settings.shell) throw new Refusal('permission', SHELL_IS_OFF);
  const permissions = grantPermissions(assignment, owner.settings.permissions, warnings);
  const inactivitySeconds = payload.inactivitySeconds ?? (backend === 'shell' ? null : INACTIVITY_SECONDS[backend]);
  return {
    ...fromLease,
    backend,
    folder: resolveFolder(assignment, owner.roots, owner.home, backend !== 'shell' && permissions !== 'read'),
    model: assignment.model ?? undefined,
    effort: payload.effort,
    permissions,
    answerOnly: JOB_TYPES[assignment.type].readOnly,
    allowedCommands: owner.settings.allowedCommands,
    protectedPaths: owner.protectedPaths(),
    environment: owner.environment,
    extraVariables: { BIFROST_JOB_ID: assignment.jobId },
    timeoutMs: (payload.timeoutSeconds ?? JOB_TYPES[assignment.type].timeoutSeconds) * 1000,
    inactivityMs: inactivitySeconds === null ? undefined : inactivitySeconds * 1000,
  };
}

async function work(assignment: Assignment, context: AttemptContext, warnings: string[]): Promise<TurnResult> {
  const { owner, reporter } = context;
  owner.refresh();
  const settings = turnSettings(assignment, context, warnings);
  const prompt = taskPrompt(assignment, owner.home);
  const { backend, folder, permissions } = settings;
  reporter.record({ folder }, backend === 'shell' ? SHELL_FOLDER_DELAY_MS : 0);
  if (backend === 'shell') {
    return runTurn({ ...settings, prompt }, { output: reporter.output, session: () => {}, answered: () => {} });
  }
  const conversation = new Conversation(assignment, prompt, settings, reporter);
  if (permissions === 'read') return conversation.carryOn();
  return owner.guarding(folder, warnings, () => conversation.carryOn());
}

function outcomeOf(turn: TurnResult, signal: AbortSignal): Outcome {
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

/** Never rejects: whatever goes wrong is in the outcome. */
export async function runAttempt(assignment: Assignment, context: AttemptContext): Promise<Outcome> {
  const warnings: string[] = [];
  try {
    const turn = await work(assignment, context, warnings);
    const { exitCode, usage } = turn;
    const lastMessage = assignment.backend === 'shell' ? undefined : cutMiddle(turn.lastMessage, LIMITS.messageChars);
    return {
      ...outcomeOf(turn, context.signal),
      exitCode,
      usage,
      lastMessage,
      warnings: [...warnings, ...turn.warnings],
    };
  } catch (error) {
    const errorKind = error instanceof Refusal ? error.errorKind : 'setup';
    return { result: 'failed', errorKind, error: errorMessage(error), warnings };
  }
}
