// An agent's tool calls in one turn: shown as they go, and answered where it asks first.
import { EventEmitter, once } from 'node:events';
import type {
  PermissionOptionKind,
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable';
import { cutEnd } from '../../../protocol/text.ts';
import type { AgentTurn } from '../agent-turn.ts';
import type { Decision, PermissionRequest } from '../talk.ts';
import { mayHaveChanged } from '../tool-use.ts';
import type { TurnRequest } from '../turn.ts';
import { type CallFacts, describe, isSpelledOut, merged, textOf } from './calls.ts';
import type { Dialect } from './dialect.ts';
import { ruling } from './level.ts';

const ARGUMENTS_WITHIN_MS = 2000;
const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

interface OpenCall {
  facts: CallFacts;
  hasStarted?: boolean;
  /** The latest that it asked of this call, which it may do in parts. */
  asked?: { about: string; allow: boolean };
}

export class Tools {
  readonly #open = new Map<string, OpenCall>();
  readonly #starts = new EventEmitter();
  #hasWarned = false;

  constructor(
    private readonly turn: AgentTurn,
    private readonly request: TurnRequest,
    private readonly dialect: Dialect,
    /** The protocol's refusal has no room for a reason. */
    private readonly onDenial: (asked: PermissionRequest, decision: Decision) => void,
  ) {}

  update(update: ToolCallUpdate): void {
    const { toolCallId: id, status } = update;
    const open = this.#note(update);
    this.turn.progress();
    if (status === 'in_progress') {
      open.hasStarted = true;
      this.#starts.emit(`start ${id}`);
    }
    if (!isSpelledOut(open.facts)) return;
    const described = this.#describe(open);
    this.turn.toolCalled(id, described.call);
    if (status !== 'completed' && status !== 'failed') return;
    this.#open.delete(id);
    const text = textOf(update) || (status === 'completed' ? textOf(open.facts) : '');
    const wasRefused = open.asked?.allow === false;
    const failure = !wasRefused && this.dialect.refusedByRule?.test(text) ? 'denied' : 'error';
    this.turn.toolReturned(id, text, status === 'completed' && !wasRefused ? 'ok' : failure);
    if (status === 'completed' && !open.asked) this.#noticeUnasked(described, open.facts);
  }

  /** `cancelled` is that of the prompt in which it asks. */
  async permit(params: RequestPermissionRequest, cancelled: AbortSignal): Promise<RequestPermissionResponse> {
    const id = params.toolCall.toolCallId;
    const open = this.#note(params.toolCall);
    if (this.dialect.asksEarly && !open.hasStarted) {
      await once(this.#starts, `start ${id}`, { signal: AbortSignal.timeout(ARGUMENTS_WITHIN_MS) }).catch(() => {});
      this.#note(params.toolCall);
    }
    if (cancelled.aborted) return CANCELLED;
    const asked = this.#describe(open);
    this.turn.toolCalled(id, asked.call);
    const about = JSON.stringify(asked);
    const isRepeat = open.asked?.allow && open.asked.about === about;
    open.asked = { about, allow: false };
    const decision = isRepeat ? { allow: true, text: '' } : await this.#decide(asked, open.facts, cancelled);
    if (!decision) return CANCELLED;
    open.asked.allow = decision.allow;
    if (!decision.allow && !decision.isUnasked) this.onDenial(asked, decision);
    // What it is allowed for good, it would not ask again.
    const always: PermissionOptionKind[] = this.request.permissions === 'full' ? ['allow_always'] : [];
    const kinds = decision.allow ? ['allow_once', ...always] : ['reject_once', 'reject_always'];
    const [option] = kinds.flatMap((wanted) => params.options.filter(({ kind }) => kind === wanted));
    if (option) return { outcome: { outcome: 'selected', optionId: option.optionId } };
    if (decision.allow) this.turn.denied(asked.call);
    return CANCELLED;
  }

  /** A call that is left open would excuse the silence of the next prompt. */
  closeAll(): void {
    for (const id of this.#open.keys()) this.turn.toolReturned(id, '', 'error');
    this.#open.clear();
  }

  /** Undefined if the prompt is cancelled first. */
  async #decide(asked: PermissionRequest, { kind }: CallFacts, cancelled: AbortSignal): Promise<Decision | undefined> {
    const ruled = ruling(asked, kind, this.request);
    if (ruled === 'forbidden') this.turn.denied(asked.call);
    // Edits apart, such a CLI asks only for what its level has not allowed.
    const isBeyondFlags = this.dialect.isSetUpByFlags && asked.call.effect !== 'edit';
    const mustAsk = ruled === 'within' && isBeyondFlags && this.request.permissions !== 'full';
    if (ruled !== 'beyond' && !mustAsk) return { allow: ruled === 'within', text: '', isUnasked: true };
    const decision = await Promise.race([
      this.turn.ask(asked, cancelled),
      once(cancelled, 'abort').then(() => undefined),
    ]);
    return cancelled.aborted ? undefined : decision;
  }

  #note(update: ToolCallUpdate): OpenCall {
    const known = this.#open.get(update.toolCallId);
    const open = Object.assign(known ?? {}, { facts: merged(known?.facts, update) });
    this.#open.set(update.toolCallId, open);
    return open;
  }

  #describe({ facts }: OpenCall): PermissionRequest {
    const described = describe(facts, this.request.folder);
    return this.dialect.refine?.(described, facts) ?? described;
  }

  #noticeUnasked(done: PermissionRequest, { kind }: CallFacts): void {
    const { backend, permissions } = this.request;
    const { effect, subject } = done.call;
    if (this.#hasWarned || this.dialect.isSetUpByFlags || effect === 'other' || !mayHaveChanged(done.call)) return;
    if (ruling(done, kind, this.request) === 'within') return;
    this.#hasWarned = true;
    this.turn.warn(
      `${backend} ${effect === 'edit' ? 'changed' : 'ran'} ${cutEnd(subject, 200)} without asking, which the permissions "${permissions}" do not allow. Bifrost can refuse only what an added agent asks for. Set it to ask in its own settings, or submit its jobs with --sandbox.`,
    );
  }
}
