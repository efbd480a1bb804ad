// Claude with its input open: the same events as ever, beside which it takes messages and sends control requests.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Invocation, Reader, TwoWay, Wire } from '../adapter.ts';
import type { AgentTurn } from '../agent-turn.ts';
import { fieldsOf, words } from '../event-fields.ts';
import type { TurnContext } from '../launch.ts';
import type { TurnMessage } from '../talk.ts';
import { ClaudeReader } from './reader.ts';
import { permissionRequest, QUESTION_TOOL, questionsIn } from './requests.ts';

/** As long as Claude itself waits for a subagent once its input is closed. While that is open, it waits for ever. */
const BACKGROUND_PATIENCE_MS = 600_000;

const ToolRequest = z.object({ subtype: words, tool_name: words, input: fieldsOf, tool_use_id: words });
type ToolRequest = z.infer<typeof ToolRequest>;

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('control_request'), request_id: z.string(), request: ToolRequest }),
  z.object({ type: z.literal('control_cancel_request'), request_id: words }),
  z.object({ type: z.literal('user'), isReplay: z.literal(true), uuid: words }),
  z.object({ type: z.literal('result') }),
]);

class TwoWayReader implements Reader {
  readonly #events: ClaudeReader;
  /** The `seq` of each message that was sent and has not been echoed, by its uuid. */
  readonly #unechoed = new Map<string, number>();
  readonly #requests = new Map<string, { toolUseId: string; withdrawal: AbortController }>();
  #closing?: NodeJS.Timeout;

  constructor(
    private readonly turn: AgentTurn,
    private readonly wire: Wire,
    private readonly context: TurnContext,
    { stdin = context.request.prompt }: Invocation,
  ) {
    this.#events = new ClaudeReader(turn);
    this.#say(stdin);
  }

  steer({ seq, text }: TurnMessage): void {
    this.#unechoed.set(this.#say(text), seq);
  }

  event(json: unknown): void {
    const event = Event.safeParse(json).data;
    if (!event || event.type === 'result') this.#events.event(json);
    if (!this.turn.verdict) clearTimeout(this.#closing);
    if (event?.type === 'result') this.#afterResult();
    if (event?.type === 'user') this.#echoed(event.uuid);
    if (event?.type === 'control_request') this.#answer(event.request_id, event.request);
    if (event?.type === 'control_cancel_request') this.#withdraw(event.request_id);
  }

  stderrLine(line: string): void {
    this.#events.stderrLine(line);
  }

  end(): void {
    clearTimeout(this.#closing);
  }

  #say(content: string): string {
    const uuid = randomUUID();
    this.wire.send({ type: 'user', uuid, message: { role: 'user', content } });
    return uuid;
  }

  /** It echoes a message as that joins the session, and not as it is queued. */
  #echoed(uuid: string): void {
    const seq = this.#unechoed.get(uuid);
    this.#unechoed.delete(uuid);
    if (seq !== undefined) this.turn.heard(seq);
  }

  /** It exits once its input is closed and its work is done. With the input closed, it can ask for nothing. */
  #afterResult(): void {
    const { verdict, isWaiting } = this.turn;
    clearTimeout(this.#closing);
    if (this.#unechoed.size > 0) {
      // It would go on to the message, and the result of that would hide this failure.
      if (verdict && verdict.result !== 'done') this.turn.abandon(verdict);
    } else if (isWaiting && this.context.request.talk?.ask) {
      this.#closing = setTimeout(() => this.#requests.size > 0 || this.wire.close(), BACKGROUND_PATIENCE_MS);
    } else this.wire.close();
  }

  async #answer(id: string, request: ToolRequest): Promise<void> {
    const respond = (response: object) =>
      this.wire.send({ type: 'control_response', response: { request_id: id, ...response } });
    if (request.subtype !== 'can_use_tool') return respond({ subtype: 'error', error: 'Bifrost does not do that.' });
    const withdrawal = new AbortController();
    this.#requests.set(id, { toolUseId: request.tool_use_id, withdrawal });
    this.#events.wasAsked(request.tool_use_id);
    const response = await this.#decide(request, withdrawal.signal);
    this.#requests.delete(id);
    if (!withdrawal.signal.aborted) respond({ subtype: 'success', response });
  }

  async #decide({ tool_name: name, input }: ToolRequest, withdrawn: AbortSignal): Promise<object> {
    if (name !== QUESTION_TOOL) {
      const { allow, text } = await this.turn.ask(permissionRequest(name, input), withdrawn);
      return allow ? { behavior: 'allow', updatedInput: input } : { behavior: 'deny', message: text };
    }
    const answers: [string, string][] = [];
    for (const { question, request } of questionsIn(input))
      answers.push([question, (await this.turn.ask(request, withdrawn)).text]);
    return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
  }

  #withdraw(id: string): void {
    const request = this.#requests.get(id);
    // Stopped in a request, it says that the user has rejected it, which nobody has.
    if (request && this.context.isCutShort) this.#events.ignoreResultOf(request.toolUseId);
    else request?.withdrawal.abort();
  }
}

export const twoWayOf = (oneWay: TwoWay['invocation']): TwoWay => ({
  use: 'where_possible',
  probe: { since: '2.1.0', help: ['--help'], mentions: '--replay-user-messages' },
  invocation(confined, context) {
    const { talk } = context.request;
    // With somebody to ask it gains these tools. Leaving a plan could change its permission mode.
    const withheld = ['EnterPlanMode', 'ExitPlanMode', ...(talk?.mayQuestion ? [] : [QUESTION_TOOL])];
    const asking = talk?.ask ? ['--permission-prompt-tool', 'stdio', '--disallowedTools', ...withheld] : [];
    const args = [...confined.args, ...asking, '--input-format', 'stream-json', '--replay-user-messages'];
    return oneWay({ ...confined, args }, context);
  },
  reader: (...parts) => new TwoWayReader(...parts),
});
