// Answers the hooks of the Claude Code plugin. Whatever goes wrong, Claude stays free to stop.
import { readFile } from 'node:fs/promises';
import type { Client } from '../../client/client.ts';
import { hasPromise, promiseInstruction, RUNAWAY_AVERAGE_MS, RUNAWAY_ITERATIONS } from '../../protocol/loop.ts';
import { Problem } from '../../protocol/problem.ts';
import type { SessionLoop } from '../../protocol/session-loop.ts';
import { counted } from '../../protocol/text.ts';
import { fingerprint } from '../../runner/workspace/fingerprint.ts';
import { oneLine } from '../output/terminal.ts';
import { babysitArguments } from './babysit-arguments.ts';

/** What Claude Code writes to a hook's stdin, as far as it is used here. */
export interface HookInput {
  hook_event_name: string;
  session_id: string;
  cwd: string;
  transcript_path: string;
  command_name?: string;
  command_args?: string;
  last_assistant_message?: string;
}

interface HookOutput {
  /** Shown to the user. */
  systemMessage?: string;
  /** Given to Claude. From a Stop hook, it makes Claude go on. */
  hookSpecificOutput?: { hookEventName: string; additionalContext: string };
  /** Keeps a command from reaching Claude, and shows the user `reason`. */
  decision?: 'block';
  reason?: string;
}

const BABYSIT = 'bifrost:babysit';
const CANCEL = 'bifrost:cancel';

function endingOf({ stopReason, iterations }: SessionLoop): string {
  const why = {
    promise: 'Claude has declared the task complete',
    max_iterations: 'that is its limit, and Claude has not declared the task complete',
    runaway: `its last ${RUNAWAY_ITERATIONS} iterations averaged under ${RUNAWAY_AVERAGE_MS / 1000} s and changed no file`,
    cancelled: 'it was cancelled',
  };
  return `The Bifrost loop has ended after ${counted(iterations, 'iteration')} (${stopReason}): ${stopReason && why[stopReason]}.`;
}

function nextIteration({ hook_event_name: hookEventName }: HookInput, loop: SessionLoop): HookOutput {
  const iteration = `iteration ${loop.iterations + 1} of at most ${loop.maxIterations}`;
  const lead = `This session is in a loop that the user started with /${BABYSIT}, and this is ${iteration}.`;
  const additionalContext = `${lead} Work on the user's task:\n\n${loop.task}\n\n${promiseInstruction(loop.secret)}`;
  return {
    systemMessage: `Bifrost loop: ${iteration}. To end it: /${CANCEL}`,
    hookSpecificOutput: { hookEventName, additionalContext },
  };
}

async function activeLoop(client: Client, { session_id }: HookInput): Promise<SessionLoop | undefined> {
  try {
    const loop = await client.loops.get(session_id);
    return loop.stopReason ? undefined : loop;
  } catch (error) {
    if (error instanceof Problem && error.code === 'not_found') return undefined;
    throw error;
  }
}

/** Claude may have changed folders since the session began. */
const filesOf = ({ cwd }: HookInput): Promise<string> => fingerprint(process.env.CLAUDE_PROJECT_DIR ?? cwd, []);

async function onCommand(client: Client, input: HookInput): Promise<HookOutput> {
  const { session_id: sessionId, command_name: name, command_args: typed = '' } = input;
  if (name === BABYSIT) {
    const request = { sessionId, ...babysitArguments(typed), fingerprint: await filesOf(input) };
    return nextIteration(input, await client.loops.start(request));
  }
  if (name !== CANCEL) return {};
  const loop = (await activeLoop(client, input)) && (await client.loops.cancel(sessionId));
  return { decision: 'block', reason: loop ? endingOf(loop) : 'This session is in no Bifrost loop.' };
}

/** After a resume or a compaction, Claude may no longer have the task and the code. */
async function onSessionStart(client: Client, input: HookInput): Promise<HookOutput> {
  const loop = await activeLoop(client, input);
  return loop ? nextIteration(input, loop) : {};
}

async function onStop(client: Client, input: HookInput): Promise<HookOutput> {
  const before = await activeLoop(client, input);
  if (!before) return {};
  const loop = await client.loops.endRound(before.sessionId, {
    round: before.iterations + 1,
    promised: hasPromise(input.last_assistant_message ?? '', before.secret),
    fingerprint: await filesOf(input),
  });
  return loop.stopReason ? { systemMessage: endingOf(loop) } : nextIteration(input, loop);
}

const HOOKS: Record<string, typeof onStop> = {
  UserPromptExpansion: onCommand,
  SessionStart: onSessionStart,
  Stop: onStop,
};

/** The hooks run in every session, and only one that has used the plugin should hear that the plane is down. */
async function afterFault(input: HookInput, { message }: Error): Promise<HookOutput> {
  const fault = oneLine(message);
  if (input.hook_event_name === 'UserPromptExpansion') {
    return { decision: 'block', reason: `/${input.command_name} did not run. ${fault}` };
  }
  const transcript = await readFile(input.transcript_path).catch(() => undefined);
  if (!transcript?.includes(`<command-name>/${BABYSIT}<`)) return {};
  return { systemMessage: `A Bifrost loop cannot go on for now. ${fault} Once that is mended, tell Claude to go on.` };
}

export async function answerHook(input: HookInput, connect: () => Client): Promise<HookOutput> {
  try {
    return (await HOOKS[input.hook_event_name]?.(connect(), input)) ?? {};
  } catch (error) {
    return afterFault(input, error as Error);
  }
}
