// The session of a turn: a new one or the job's own, set to the job's model and effort.
import type { ClientContext, InitializeResponse, SessionConfigOption } from '@agentclientprotocol/sdk/unstable';
import type { AgentTurn, Verdict } from '../agent-turn.ts';
import type { TurnRequest } from '../turn.ts';
import { isRpcError, loadsSessions } from './connection.ts';
import type { Dialect } from './dialect.ts';
import { failureOf } from './verdicts.ts';

interface Session {
  sessionId: string;
  configOptions?: SessionConfigOption[] | null;
  /** From before there were options. */
  models?: unknown;
}

interface Setting {
  agent: ClientContext;
  hello: InitializeResponse;
  turn: AgentTurn;
  request: TurnRequest;
  dialect: Dialect;
}

export async function openSession({ agent, hello, turn, request, dialect }: Setting): Promise<Session | Verdict> {
  const { folder: cwd, resumeSessionId, backend } = request;
  const sessionId = resumeSessionId ?? dialect.launchedSession;
  const isUnexplained = (error: unknown) => isRpcError(error) && !failureOf(error, turn).kind;
  // On a busy machine, OpenCode now and then fails to reach a part of itself.
  const tryTwice = <Result>(open: () => Promise<Result>) =>
    open().catch((error) => (isUnexplained(error) ? open() : Promise.reject(error)));
  if (!sessionId) return tryTwice(() => agent.request('session/new', { cwd, mcpServers: [] }));
  if (!loadsSessions(hello)) {
    turn.warn(`${backend} cannot load a session, so each of its turns starts anew with a note on the earlier ones.`);
    return { result: 'unknown_session' };
  }
  const method = hello.agentCapabilities?.sessionCapabilities?.resume ? 'session/resume' : 'session/load';
  try {
    return { ...(await tryTwice(() => agent.request(method, { sessionId, cwd, mcpServers: [] }))), sessionId };
  } catch (error) {
    // Agents have no common word for it. OpenCode says only that a service failed.
    if (resumeSessionId && isUnexplained(error)) return { result: 'unknown_session' };
    throw error;
  }
}

/** Gives the turn's end if the agent refuses the model. */
export async function configure(session: Session, { agent, turn, request }: Setting): Promise<Verdict | undefined> {
  const { backend, model, effort } = request;
  const { sessionId } = session;
  let options = session.configOptions;
  const optionFor = (wanted: string) =>
    options?.filter((option) => option.type === 'select').find(({ category }) => category === wanted);
  const choose = async (configId: string, value: string) => {
    const changed = await agent.request('session/set_config_option', { sessionId, configId, value });
    options = changed?.configOptions ?? options;
  };

  if (model) {
    const option = optionFor('model');
    try {
      if (option) await choose(option.id, model);
      else if (session.models) await agent.request('session/set_model', { sessionId, modelId: model });
      else turn.warn(`${backend} offers no choice of model, so "${model}" had no effect.`);
    } catch (error) {
      if (!isRpcError(error)) throw error;
      const failure = failureOf(error, turn);
      return { ...failure, kind: failure.kind ?? 'model' };
    }
  }
  if (!effort) return undefined;
  const option = optionFor('thought_level');
  const levels = option?.options.flatMap((choice) => ('group' in choice ? choice.options : choice));
  if (option && levels?.some(({ value }) => value === effort)) await choose(option.id, effort);
  else turn.warn(`${backend} has no effort "${effort}", so it had no effect.`);
  return undefined;
}
