// The words for a turn that failed: what happened, and what to do.
import { existsSync } from 'node:fs';
import prettyMs from 'pretty-ms';
import {
  AGENT_CLIS,
  addCommand,
  agentTitle,
  type Backend,
  installCommand,
  isAgentCli,
  permits,
} from '../../protocol/backends.ts';
import { isInside } from '../../protocol/folders.ts';
import type { ErrorKind } from '../../protocol/job-status.ts';
import { cutEnd, shortId } from '../../protocol/text.ts';
import type { Exit } from '../process/child.ts';
import { NoSandbox } from '../sandbox/support.ts';
import { CODE_SETTINGS } from '../settings.ts';
import { adapterOf } from './adapters.ts';
import { withheldKeys } from './environment.ts';
import type { ToolCall } from './tool-use.ts';
import type { Failed, TurnRequest } from './turn.ts';

export const failed = (errorKind: ErrorKind, error: string): Failed => ({ result: 'failed', errorKind, error });

export const describeExit = ({ code, signal }: Pick<Exit, 'code' | 'signal'>): string =>
  signal ? `was ended by ${signal}` : `exited with code ${code}`;

const titleOf = (backend: Backend) => (backend === 'shell' ? 'The script' : agentTitle(backend));

const jobId = ({ extraVariables }: TurnRequest) => shortId(extraVariables?.BIFROST_JOB_ID ?? 'ID');

export function overLimit(kind: 'timeout' | 'inactivity', request: TurnRequest, activity: string): Failed {
  const [what, field] =
    kind === 'timeout'
      ? [`reached its time limit of ${prettyMs(request.timeoutMs)}`, 'timeoutSeconds']
      : [`was silent for ${prettyMs(request.inactivityMs ?? 0)}`, 'inactivitySeconds'];
  const goOn = request.backend === 'shell' ? 'run it again: bifrost retry' : 'go on from there: bifrost resume';
  const fix = `For more time, submit it with a higher ${field}. To ${goOn} ${jobId(request)}`;
  return failed(kind, `${titleOf(request.backend)} ${what} and was stopped. Last activity: ${activity}. ${fix}`);
}

export function couldNotStart({ backend, folder, stateFolder }: TurnRequest, error: unknown): Failed {
  const { code, message, syscall, path } = error as NodeJS.ErrnoException;
  const because = (cause: string) => failed('spawn', `${titleOf(backend)} could not be started: ${cause}`);
  if (!existsSync(folder)) return because(`its folder ${folder} no longer exists. Restore it, or choose another.`);
  if (error instanceof NoSandbox) return because(message);
  if (code === 'ERR_INVALID_ARG_VALUE') return because('its text or a variable holds a NUL character. Remove it.');
  if (syscall && !syscall.startsWith('spawn')) {
    const isOurs = !path || isInside(path, stateFolder) || !isInside(path, folder);
    const fix = isOurs
      ? `Free space in ${stateFolder} and make it writable.`
      : "Let the runner's user read it, or remove it.";
    return because(`${message}. ${fix}`);
  }
  if (backend === 'shell' || !syscall) return because(`${message}.`);
  // The file was found a moment ago, so it is its interpreter that is missing.
  const hint = code === 'ENOENT' ? ' Its #! line names a program that is missing, or ends in CRLF.' : '';
  const fix = isAgentCli(backend)
    ? `Check ${AGENT_CLIS[backend].pathVariable}, or run: ${installCommand(backend)}`
    : `Mend that, or run: ${addCommand(backend)}`;
  return { ...because(`${message}.${hint} ${fix}`), mayPass: 'on_retry' };
}

/** For a program that started, and did not speak as this backend does. */
export const wrongProgramFix = (backend: Backend): string =>
  isAgentCli(backend)
    ? `Check that ${AGENT_CLIS[backend].pathVariable} is the real CLI and up to date: ${installCommand(backend)}`
    : `Its command must speak the Agent Client Protocol, which often takes an argument such as acp. To correct it: ${addCommand(backend)}`;

function authFix(request: TurnRequest): string {
  const { advice } = adapterOf(request).login;
  const withheld = withheldKeys(request, request.environment);
  if (withheld.length === 0) return `${advice}.`;
  const why = `${withheld.join(' and ')} is set but was withheld, because it is billed by the token`;
  return `${advice}. ${why}: to use it, set BIFROST_PASS_ENV=${withheld.join(',')} and restart the runner.`;
}

/** A failure that the CLI told of in its own words, `said`. */
export function cliFailure(kind: ErrorKind, said: string, request: TurnRequest): Failed {
  const id = jobId(request);
  const words: Partial<Record<ErrorKind, [what: string, fix?: string]>> = {
    rate_limit: ['reached a usage limit'],
    overloaded: ['got no service from its provider'],
    auth: ['could not log in', authFix(request)],
    billing: [
      'was refused for billing reasons',
      "Add credit, or raise the plan or spending limit, in the provider's console.",
    ],
    model: [
      `cannot use ${request.model ? `the model ${request.model}` : 'its default model'}`,
      `Choose another: bifrost retry ${id} --model MODEL`,
    ],
    context: ['ran out of context', `Shorten or split the task, or start a fresh session: bifrost retry ${id}`],
  };
  const [what, fix] = words[kind] ?? ['failed', `Once that is put right: bifrost retry ${id}`];
  return failed(kind, `${titleOf(request.backend)} ${what}: ${said.trim()}${fix ? `\n${fix}` : ''}`);
}

/** Names what would have allowed the call. */
export function describeDenial({ name, subject, effect }: ToolCall, request: TurnRequest, objection?: string): string {
  const { permissions, mostPermissions, backend, talk } = request;
  const denied = `The agent was denied ${name}${subject && ` (${cutEnd(subject, 200)})`} under the permissions "${permissions}".`;
  if (objection) return `${denied} ${objection}`;
  if (request.sandbox?.mayRunCode === false && permissions === 'edit' && effect === 'command')
    return `${denied} To let it run any command in its sandbox, start the runner with ${CODE_SETTINGS}.`;
  if (permissions === 'full')
    return `${denied} BIFROST_PERMISSIONS allows no more: a protected path or a rule in the CLI's own settings refused it.`;
  const level = permissions === 'read' && effect !== 'other' ? 'edit' : 'full';
  const resume = `go on with: bifrost resume ${jobId(request)} --permissions ${level}`;
  const raise = permits(mostPermissions, level)
    ? resume
    : `set BIFROST_PERMISSIONS=${level} on the runner, then ${resume}`;
  const takesList = effect === 'command' && backend !== 'shell' && !adapterOf(request).confinement.hasSandbox;
  const list = takesList ? `add the command to BIFROST_ALLOW, ${level === 'edit' ? 'and' : 'or'} ` : '';
  const unasked =
    talk?.mayQuestion && !talk.mayPermit
      ? ` Nobody was asked, since an approval needs a runner with ${CODE_SETTINGS}.`
      : '';
  return `${denied}${unasked} To allow it, ${list}${raise}`;
}

export const describeServerFault = (said: string): string =>
  `An MCP server did not start (${cutEnd(said, 400)}). Try its command in the job's folder: a worktree lacks what git ignores. After you change its entry, trust it again with: bifrost root add PATH --trust-mcp NAME`;
