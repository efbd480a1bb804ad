// One turn through `codex app-server`.
import type { Reader, Wire } from '../adapter.ts';
import type { AgentTurn, Verdict } from '../agent-turn.ts';
import type { TurnContext } from '../launch.ts';
import type { TurnMessage } from '../talk.ts';
import type { ToolCall } from '../tool-use.ts';
import type { TurnRequest } from '../turn.ts';
import { approvalOf, type OpenItem } from './approvals.ts';
import { profileName } from './confinement.ts';
import { unreportedDenials } from './denials.ts';
import { outcomeOf, tellItem, toolCall } from './items.ts';
import { type Message, Rpc } from './rpc.ts';
import { InputRequest, Named, Notification, type ServerItem } from './server-events.ts';
import { type Call, effortName, INITIALIZE, loginCall, threadCall } from './thread.ts';

const asInput = (text: string) => [{ type: 'text', text }];

export class ServerReader implements Reader {
  readonly #rpc: Rpc;
  readonly #request: TurnRequest;
  #threadId = '';
  /** Empty unless Codex is at work. */
  #turnId = '';
  readonly #openItems = new Map<string, OpenItem>();
  readonly #openRequests = new Map<Message['id'], AbortController>();
  /** The agent goes on after it has asked these, and may finish before their answers come. */
  #openQuestions = 0;
  /** By the id that comes back once the session has the text: people's messages, and our reasons and answers. */
  readonly #messages = new Map<string, number>();
  readonly #notes = new Map<string, string>();
  #noteCount = 0;
  /** What the sandbox refused. The agent may yet ask for it, so it counts as denied only at the end. */
  readonly #refused: ToolCall[] = [];

  constructor(
    private readonly turn: AgentTurn,
    private readonly wire: Wire,
    { request }: TurnContext,
  ) {
    this.#rpc = new Rpc(wire);
    this.#request = request;
    const login = loginCall(request);
    const open = () => this.#must(threadCall(request), (result) => this.#opened(result));
    this.#must(INITIALIZE, () => {
      wire.send({ method: 'initialized' });
      if (login) this.#must(login, open);
      else open();
    });
  }

  event(json: unknown): void {
    const message = this.#rpc.read(json);
    if (message?.id !== undefined) void this.#answer(message);
    else if (message) this.#notice(message);
  }

  steer({ seq, text }: TurnMessage): void {
    this.#messages.set(`message-${seq}`, seq);
    void this.#steer(`message-${seq}`, text);
  }

  end(): void {
    for (const call of [...this.#refused, ...unreportedDenials(this.turn.sessionId, this.#request)])
      this.turn.denied(call);
  }

  #must([method, params]: Call, then: (result: Message['result']) => void): void {
    this.#rpc.call(method, params, ({ result, error }) => (error ? this.#fail(error.message) : then(result)));
  }

  #fail(text: string): void {
    const isUnknown = !this.#threadId && text.startsWith('invalid session id');
    this.#finish(isUnknown ? { result: 'unknown_session' } : { result: 'failed', text });
  }

  #finish(verdict: Verdict): void {
    this.turn.finish(verdict);
    this.wire.close();
  }

  #opened({ thread, activePermissionProfile }: Message['result']): void {
    const [wanted, given] = [profileName(this.#request), Named.parse(activePermissionProfile).id];
    this.#threadId = Named.parse(thread).id;
    if (given === wanted) this.#start(this.#request.prompt);
    else this.#fail(`it took the permissions "${given}" in place of "${wanted}".`);
  }

  #start(text: string): void {
    const { effort } = this.#request;
    const params = { threadId: this.#threadId, input: asInput(text), effort: effort && effortName(effort) };
    this.#must(['turn/start', params], ({ turn }) => {
      this.#turnId = Named.parse(turn).id;
      // A thread is stored only once it has a turn.
      this.turn.session(this.#threadId);
    });
  }

  /** If it comes too late for the turn, its id never comes back. */
  #steer(clientUserMessageId: string, text: string): Promise<unknown> {
    const params = {
      threadId: this.#threadId,
      expectedTurnId: this.#turnId,
      clientUserMessageId,
      input: asInput(text),
    };
    return new Promise((resolve) => this.#rpc.call('turn/steer', params, resolve));
  }

  #note(text: string): Promise<unknown> {
    const id = `note-${++this.#noteCount}`;
    this.#notes.set(id, text);
    return this.#steer(id, text);
  }

  #notice(message: Message) {
    const { threadId = this.#threadId } = message.params;
    // A subagent has a thread of its own, and only its requests concern us.
    const isOwn = !this.#threadId || !threadId || threadId === this.#threadId;
    const event = Notification.safeParse(message).data;
    if (event?.method === 'serverRequest/resolved') this.#openRequests.get(event.params.requestId)?.abort();
    if (event?.method === 'item/started') this.#openItems.set(event.params.item.open.id, event.params.item.open);
    if (event?.method === 'item/completed') this.#openItems.delete(event.params.item.open.id);
    if (!isOwn) return;
    switch (event?.method) {
      case 'item/started':
        if (event.params.item.item.type !== 'user_message') tellItem(this.turn, event.params.item.item);
        return;
      case 'item/completed':
        return this.#completed(event.params.item);
      case 'error':
        return this.turn.retrying({ text: event.params.error });
      case 'warning':
      case 'configWarning':
      case 'deprecationNotice':
        return this.turn.warn(`Codex: ${event.params.message || event.params.summary}`);
      case 'thread/tokenUsage/updated': {
        const { cachedInputTokens: cachedTokens, ...tokens } = event.params.tokenUsage.total;
        this.turn.meter.reported = { ...tokens, cachedTokens, costUsd: null };
        return;
      }
      case 'turn/completed': {
        const { status, error } = event.params.turn;
        this.#turnId = '';
        return status === 'completed' ? this.#goOn() : this.#fail(error || `its turn was ${status}.`);
      }
    }
  }

  #completed({ item, clientId, questions }: ServerItem): void {
    if (item.type === 'user_message') {
      const seq = this.#messages.get(clientId);
      if (seq !== undefined) this.turn.heard(seq);
      this.#notes.delete(clientId);
      return;
    }
    const [call, outcome] = [toolCall(item), outcomeOf(item, this.#request)];
    // One that was declined has been through `ask`.
    if (call && outcome === 'denied' && item.status !== 'declined') this.#refused.push(call);
    tellItem(this.turn, item, outcome === 'denied' ? 'error' : outcome);
    if (questions.length > 0 && this.#request.talk?.mayQuestion) void this.#askMeanwhile(questions);
  }

  async #askMeanwhile(questions: ServerItem['questions']): Promise<void> {
    this.#openQuestions++;
    for (const { title, options } of questions) {
      const { text } = await this.turn.ask({ kind: 'question', text: title, options });
      await this.#note(`You asked: ${title}\n\n${text}`);
    }
    this.#openQuestions--;
    if (!this.#turnId && !this.turn.verdict) this.#goOn();
  }

  /** Codex has finished. What it has yet to be told begins another of its turns. */
  #goOn(): void {
    if (this.#openQuestions > 0) return;
    const notes = [...this.#notes.values()];
    this.#notes.clear();
    if (notes.length > 0) this.#start(notes.join('\n\n'));
    else this.#finish({ result: 'done' });
  }

  async #answer(message: Message): Promise<void> {
    const withdrawal = new AbortController();
    this.#openRequests.set(message.id, withdrawal);
    const decide = message.method === 'item/tool/requestUserInput' ? this.#answers : this.#approval;
    const result = await decide.call(this, message, withdrawal.signal);
    this.#openRequests.delete(message.id);
    if (!withdrawal.signal.aborted) this.#rpc.reply(message, result);
  }

  async #answers({ params }: Message, withdrawn: AbortSignal): Promise<object> {
    const answers = new Map<string, object>();
    for (const { id, question, options } of InputRequest.parse(params).questions) {
      const asked = { kind: 'question', text: question, options: options.map(({ label }) => label) } as const;
      answers.set(id, { answers: [(await this.turn.ask(asked, withdrawn)).text] });
    }
    return { answers: Object.fromEntries(answers) };
  }

  async #approval(message: Message, withdrawn: AbortSignal): Promise<object | undefined> {
    const approval = approvalOf(message, this.#openItems, this.#request.folder);
    if (!approval?.request) return approval?.result(false);
    const { allow, text } = await this.turn.ask(approval.request, withdrawn);
    // A decision has no room for a reason. Sent first, it is read together with the refusal.
    if (!allow && text && !withdrawn.aborted) await this.#note(text);
    return approval.result(allow);
  }
}
