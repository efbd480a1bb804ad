// How an agent's turn ended. The CLI's own last word counts first, then why we stopped it, then what it left behind.
import { agentTitle } from '../../protocol/backends.ts';
import { cutMiddle, tail } from '../../protocol/text.ts';
import { isBadRequest, isStaleLogin } from '../failures/kind.ts';
import { type Complaint, interpret } from '../failures/retry-watch.ts';
import { possibleCauses, withoutFrames } from '../failures/stderr.ts';
import type { Exit } from '../process/child.ts';
import { adapterOf } from './adapters.ts';
import type { AgentTurn } from './agent-turn.ts';
import { cliFailure, describeExit, describeServerFault, failed, wrongProgramFix } from './endings.ts';
import type { TurnContext } from './launch.ts';
import type { Failed, TurnEnd } from './turn.ts';

const SHOWN_CHARS = 2000;

interface Evidence {
  context: TurnContext;
  turn: AgentTurn;
  exit: Exit;
  imposed?: TurnEnd;
  sawEvents: boolean;
  /** The end of what was not JSON. */
  stdout: string;
  stderr: string;
}

function shown(stream: string, text: string): string {
  const words = withoutFrames(text).join('\n');
  return words && `\nIts ${stream} ends with:\n${tail(words, SHOWN_CHARS)}`;
}

function success({ context, turn }: Evidence): TurnEnd {
  const { request, transcript, warn } = context;
  const [denial] = turn.denials;
  const delivered = turn.changed || (request.answerOnly && transcript.lastMessage.trim());
  if (denial && !delivered) return failed('permission', `The job changed nothing. ${denial}`);
  if (!turn.answered) warn('The agent finished without a word or a tool call. Check that the prompt gives it a task.');
  return { result: 'done' };
}

function failure(complaint: Complaint, { context, turn, stderr }: Evidence): Failed {
  const { request, secrets } = context;
  const stated = interpret(complaint, request);
  // A CLI's stderr may have the status and the delay that its result leaves out.
  const logged = interpret({ text: possibleCauses(stderr) }, request);
  const kind = stated.kind ?? logged.kind ?? 'agent';
  const resetAt = stated.resetAt ?? (logged.kind === kind ? logged.resetAt : undefined);
  const said = cutMiddle(secrets.mask(complaint.text), SHOWN_CHARS) + (stated.kind ? '' : shown('stderr', stderr));
  const words = `${complaint.text}\n${logged.text}`;
  const isResume = request.resumeSessionId !== undefined && !turn.answered;
  return {
    ...(kind === 'auth' && isStaleLogin(words) && { mayPass: 'on_retry' }),
    ...(kind === 'agent' && isResume && isBadRequest(words) && { mayPass: 'in_new_session' }),
    ...cliFailure(kind, said, request),
    ...(resetAt !== undefined && { resetAt }),
    ...(kind === 'rate_limit' && (stated.kind ? stated : logged).modelOnly && { modelOnly: true }),
  };
}

function noResult(evidence: Evidence): TurnEnd {
  const { context, turn, exit, sawEvents, stdout, stderr } = evidence;
  const what = `${describeExit(exit)} and printed ${sawEvents ? 'no result' : 'no JSON events'}`;
  // Plain text from a turn that went well may be an answer, which is never read for errors.
  const complaint = interpret(
    { text: possibleCauses(exit.code === 0 || sawEvents ? stderr : `${stdout}\n${stderr}`) },
    context.request,
  );
  const text = `it ${what}.${shown('stdout', stdout)}${shown('stderr', stderr)}`;
  if (complaint.kind && !(turn.answered && exit.signal)) return failure({ ...complaint, text }, evidence);
  if (turn.retries.latest && !exit.signal) return failure({ ...turn.retries.latest, text }, evidence);
  if (sawEvents) return cliFailure('agent', text, context.request);
  const { backend } = context.request;
  const [title, fix] = [agentTitle(backend), wrongProgramFix(backend)];
  const error = `${title} ${what}.${shown('stdout', stdout)}${shown('stderr', stderr)}\n${fix}`;
  const neverRan = exit.code === 126 || exit.code === 127;
  // A CLI that is halfway through an update lacks a part of itself.
  const lacksPart = neverRan || /MODULE_NOT_FOUND|Cannot find (module|package)/.test(stderr);
  return { ...failed(neverRan ? 'spawn' : 'agent', error), ...(lacksPart && { mayPass: 'on_retry' }) };
}

export function judge(evidence: Evidence): TurnEnd {
  const { context, turn, exit, imposed, stderr } = evidence;
  const { verdict, retries } = turn;
  const startFault = context.request.servers && adapterOf(context.request).projectServers?.startFault;
  const [serverFault] = startFault?.form.exec(`${verdict?.result === 'failed' ? verdict.text : ''}\n${stderr}`) ?? [];
  if (serverFault && startFault?.isFatal && !turn.answered && !imposed)
    return failed('setup', describeServerFault(serverFault));
  if (serverFault) context.warn(describeServerFault(serverFault));
  if (verdict?.result === 'unknown_session') return verdict;
  if (turn.isWaiting && (imposed || exit.code !== 0)) {
    return (
      imposed ?? cliFailure('agent', `it ${describeExit(exit)} while it waited for background work.`, context.request)
    );
  }
  if (verdict?.result === 'done') return success(evidence);
  if (imposed?.result === 'stopped') return imposed;
  if (imposed) {
    const silentInRetry = imposed.result === 'failed' && imposed.errorKind === 'inactivity' && retries.latest;
    const cause = verdict && interpret(verdict, context.request).kind ? verdict : silentInRetry;
    return cause ? failure(cause, evidence) : imposed;
  }
  // Once the CLI has taken up its session, the same words are about another's, such as a tool server's.
  const mayBeLost = context.request.resumeSessionId && !turn.sessionId && !turn.answered;
  if (mayBeLost && adapterOf(context.request).unknownSession.test(`${verdict?.text}\n${stderr}`))
    return { result: 'unknown_session' };
  return verdict ? failure(verdict, evidence) : noResult(evidence);
}
