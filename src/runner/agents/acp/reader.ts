// One turn over the Agent Client Protocol: a greeting, a session, and a prompt, or more where a person has spoken.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientApp, ClientContext, SessionNotification } from '@agentclientprotocol/sdk/unstable';
import { addUsage } from '../../../protocol/usage.ts';
import { fenced, paragraphs } from '../../attempt/prompt.ts';
import { errorMessage } from '../../errors.ts';
import type { Reader, Wire } from '../adapter.ts';
import type { AgentTurn, Verdict } from '../agent-turn.ts';
import { failed, wrongProgramFix } from '../endings.ts';
import type { TurnContext } from '../launch.ts';
import type { Decision, PermissionRequest, TurnMessage } from '../talk.ts';
import type { Tokens } from '../usage-meter.ts';
import { Connection, isRpcError, loadsSessions, NotAnAgent } from './connection.ts';
import type { Dialect } from './dialect.ts';
import { configure, openSession } from './session.ts';
import { taskOf } from './task.ts';
import { Tools } from './tools.ts';
import { failureOf, tokensIn, verdictOn } from './verdicts.ts';

const GREETING_SECONDS = 45;
/** For the agent to end its tools, save its session and tell what it has used. */
const CANCEL_GRACE_MS = 1000;
const NO_TOKENS: Tokens = { inputTokens: 0, outputTokens: 0, cachedTokens: 0 };

interface Prompt {
  agent: ClientContext;
  sessionId: string;
  cancelling: AbortController;
  /** Those in it that are not yet known to have arrived. */
  messages: TurnMessage[];
  /** Stands in for the usage of a prompt that ends without any. */
  tokensSoFar: number;
}

export class AcpReader implements Reader {
  readonly #connection: Connection;
  readonly #tools: Tools;
  readonly #conversation: Promise<void>;
  /** Only while one is under way. What comes before is a replay of the session's past. */
  #prompt?: Prompt;
  #denials: string[] = [];
  #messageId?: string | null;
  #tokens?: Tokens;
  #sessionCost: number | null = null;
  #hasExited = false;

  constructor(
    private readonly turn: AgentTurn,
    wire: Wire,
    private readonly context: TurnContext,
    private readonly dialect: Dialect,
  ) {
    this.#connection = new Connection(wire);
    this.#tools = new Tools(turn, context.request, dialect, (...denial) => this.#tellOfDenial(...denial));
    this.#conversation = this.#converse(taskOf(context, dialect))
      .then((verdict) => turn.finish(verdict))
      .catch((error) => this.#broke(error))
      .finally(() => wire.close());
  }

  event(json: unknown): void {
    this.#connection.receive(json);
  }

  stderrLine(line: string): void {
    this.dialect.stderrLine?.(line, this.turn);
  }

  cancel(): Promise<unknown> | undefined {
    if (!this.#prompt) return undefined;
    this.#cancelPrompt();
    return Promise.race([this.#conversation, sleep(CANCEL_GRACE_MS)]);
  }

  async drain(): Promise<void> {
    this.#hasExited = true;
    this.#connection.end();
    await this.#conversation;
  }

  end(): void {
    const [tokens, costUsd] = [this.#tokens, this.#sessionCost];
    if (tokens || costUsd !== null) this.turn.meter.reported = { ...(tokens ?? NO_TOKENS), costUsd };
    const { backend, budget } = this.context.request;
    if (this.turn.verdict?.result !== 'done' || this.dialect.isSetUpByFlags) return;
    const told = this.dialect.countsLastReplyOnly ? 'only the tokens of its last reply' : !tokens && 'no tokens';
    if (budget?.tokens !== undefined && told) this.turn.warn(`${backend} told ${told}, so their cap cannot hold.`);
    if (budget?.costUsd !== undefined && costUsd === null)
      this.turn.warn(`${backend} told no cost, so the cap in dollars cannot hold.`);
  }

  async #converse(task: string): Promise<Verdict> {
    const { turn, dialect, context } = this;
    const { request } = context;
    const { agent, hello } = await this.#greet();
    const setting = { agent, hello, turn, request, dialect };
    const session = await openSession(setting);
    if ('result' in session) return session;
    const { sessionId } = session;
    turn.session(sessionId);
    const refusal = dialect.isSetUpByFlags ? undefined : await configure(session, setting);
    if (refusal) return refusal;

    let [text, messages]: [string, TurnMessage[]] = [task, []];
    while (!context.isCutShort) {
      const prompt = { agent, sessionId, messages, cancelling: new AbortController(), tokensSoFar: 0 };
      const verdict = await this.#send(prompt, text);
      if (verdict.result !== 'done') return verdict;
      // The next turn would bring them, but not into this session.
      messages = loadsSessions(hello) ? [] : (request.talk?.take() ?? []);
      text = paragraphs(...this.#denials.splice(0), ...messages.map((message) => message.text));
      if (!text) break;
      context.transcript.endMessage();
    }
    return { result: 'done' };
  }

  async #greet() {
    const silence = () => this.#broke(new NotAnAgent(`gave no answer in ${GREETING_SECONDS} seconds`));
    const timer = this.dialect.isSetUpByFlags ? undefined : setTimeout(silence, GREETING_SECONDS * 1000).unref();
    return this.#connection.open((app) => this.#withHandlers(app)).finally(() => clearTimeout(timer));
  }

  #withHandlers(app: ClientApp): ClientApp {
    if (this.dialect.reportsWrites) app.onRequest('fs/write_text_file', () => ({}));
    return app
      .onNotification('session/update', ({ params }) => {
        try {
          this.#update(params);
        } catch (error) {
          this.#broke(error);
        }
      })
      .onRequest('session/request_permission', ({ params, signal }) => {
        this.#noteHeard();
        const ended = this.#prompt?.cancelling.signal ?? AbortSignal.abort();
        return this.#tools.permit(params, AbortSignal.any([signal, ended]));
      });
  }

  async #send(prompt: Prompt, text: string): Promise<Verdict> {
    const { agent, sessionId, cancelling } = prompt;
    let tokens: Tokens | undefined;
    this.#prompt = prompt;
    try {
      const response = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
      tokens = tokensIn(response?.usage);
      this.#noteHeard();
      const wasOurs = response?.stopReason === 'cancelled' && cancelling.signal.aborted;
      return verdictOn(wasOurs ? 'end_turn' : response?.stopReason, this.dialect);
    } finally {
      this.#prompt = undefined;
      cancelling.abort();
      if (!this.context.isCutShort && !this.#hasExited) this.#tools.closeAll();
      if (prompt.tokensSoFar > 0) tokens ??= { ...NO_TOKENS, inputTokens: prompt.tokensSoFar };
      if (tokens) this.#tokens = addUsage({ ...(this.#tokens ?? NO_TOKENS), costUsd: 0 }, { ...tokens, costUsd: 0 });
    }
  }

  #update({ sessionId, update }: SessionNotification): void {
    const { turn, dialect } = this;
    const prompt = this.#prompt;
    if (prompt?.sessionId !== sessionId) return;
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        if (update.messageId !== this.#messageId) this.context.transcript.endMessage();
        this.#messageId = update.messageId;
        if (update.content.type === 'text') turn.text(update.content.text);
        break;
      case 'agent_thought_chunk':
        if (update.content.type === 'text' && dialect.isNotice?.(update.content.text, turn)) return;
        turn.progress();
        break;
      case 'tool_call':
      case 'tool_call_update':
        // Stopped in a request, it says that the user has rejected it, which nobody has.
        if (!this.context.isCutShort || update.status === 'completed') this.#tools.update(update);
        break;
      case 'usage_update':
        if (update.cost?.currency === 'USD' && update.cost.amount >= 0) this.#sessionCost = update.cost.amount;
        if (dialect.countsReplies) prompt.tokensSoFar += update.used;
        return;
      default:
        return;
    }
    this.#noteHeard();
  }

  #noteHeard(): void {
    for (const { seq } of this.#prompt?.messages.splice(0) ?? []) this.turn.heard(seq);
  }

  /** The agent would go on without knowing why, so its prompt is cut short for one that tells it. */
  #tellOfDenial({ call }: PermissionRequest, { text }: Decision): void {
    const goOn = 'Do not try it again. Go on with whatever remains of the task.';
    this.#denials.push(paragraphs('You asked to do this, and it has not been done:', fenced(call.subject), text, goOn));
    const prompt = this.#prompt;
    // The refusal itself goes first.
    setImmediate(() => this.#prompt === prompt && this.#cancelPrompt());
  }

  #cancelPrompt(): void {
    const prompt = this.#prompt;
    if (!prompt || prompt.cancelling.signal.aborted) return;
    prompt.agent.notify('session/cancel', { sessionId: prompt.sessionId }).catch(() => {});
    prompt.cancelling.abort();
  }

  #broke(error: unknown): void {
    const { backend } = this.context.request;
    if (isRpcError(error)) this.turn.finish(failureOf(error, this.turn));
    else if (error instanceof NotAnAgent) {
      const text = `it ${error.message}.\n${wrongProgramFix(backend)}`;
      this.turn.abandon({ result: 'failed', kind: 'agent', text });
    }
    // After an exit, the connection has merely closed, and what the agent left behind is judged.
    else if (!this.#hasExited)
      this.context.cutShort(failed('agent', `The runner could not follow ${backend}: ${errorMessage(error)}`));
  }
}
