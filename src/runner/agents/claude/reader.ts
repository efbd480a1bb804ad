import { z } from 'zod';
import type { ErrorKind } from '../../../protocol/job-status.ts';
import { addUsage } from '../../../protocol/usage.ts';
import type { Complaint } from '../../failures/retry-watch.ts';
import type { Reader } from '../adapter.ts';
import type { AgentTurn } from '../agent-turn.ts';
import { count, fieldsOf, listOf, words } from '../event-fields.ts';
import { subjectOf, type ToolCall } from '../tool-use.ts';
import { ApiUsage, fullestWindow, QuotaWindow, SessionUsage } from './usage.ts';

const Block = z.object({
  type: words,
  text: words,
  id: words,
  name: words,
  input: fieldsOf,
  tool_use_id: words,
  is_error: z.boolean().catch(false),
  content: z.union([z.string(), listOf(z.object({ text: words }))]).catch(''),
});

const Message = z.object({
  type: z.enum(['assistant', 'user']),
  message: z.object({ id: words, model: words, content: listOf(Block), usage: ApiUsage }),
  error: words,
  parent_tool_use_id: words,
});

const System = z.object({
  type: z.literal('system'),
  subtype: words,
  session_id: words,
  tool_use_id: words,
  content: words,
  error: words,
  error_status: count,
  retry_delay_ms: count,
  mcp_servers: listOf(z.object({ name: words, status: words })),
  tasks: listOf(z.object({ description: words })),
});

const Result = z.object({
  type: z.literal('result'),
  subtype: words,
  is_error: z.boolean().optional(),
  result: words,
  errors: listOf(z.string()),
  permission_denials: listOf(z.object({ tool_name: words, tool_input: fieldsOf, tool_use_id: words })),
  total_cost_usd: z.number().nonnegative().nullable().catch(null),
  usage: ApiUsage,
  modelUsage: SessionUsage,
});

const Event = z.discriminatedUnion('type', [
  Message,
  System,
  Result,
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: QuotaWindow.extend({
      status: words,
      unifiedWindows: z.record(z.string(), QuotaWindow).catch({}),
      rateLimitType: words,
      isUsingOverage: z.boolean().catch(false),
    }),
  }),
]);

const KINDS: Record<string, ErrorKind> = {
  rate_limit: 'rate_limit',
  authentication_failed: 'auth',
  oauth_org_not_allowed: 'auth',
  verification_required: 'auth',
  cloud_credential_error: 'auth',
  billing_error: 'billing',
  account_on_hold: 'billing',
  model_not_found: 'model',
  overloaded: 'overloaded',
  server_error: 'overloaded',
};

function toolCall(name: string, input: Record<string, unknown>): ToolCall {
  const subject = subjectOf(input);
  if (/^(Write|(Multi|Notebook)?Edit)$/.test(name)) return { name, subject, effect: 'edit' };
  if (/^(Bash|PowerShell)$/.test(name)) return { name, subject, effect: 'command' };
  return { name, subject, effect: name.startsWith('mcp__') ? 'other' : 'read' };
}

/** A tool that was taken away, or a file under a deny rule, is refused with no `permission_denied` event. */
const REFUSAL =
  /^<tool_use_error>.{0,40}(No such tool available: (Write|\w*Edit|Bash)\b|denied by your permission settings)/;

export class ClaudeReader implements Reader {
  readonly #turn: AgentTurn;
  readonly #deniedIds = new Set<string>();
  readonly #askedIds = new Set<string>();
  readonly #ignoredIds = new Set<string>();
  #apiError?: Complaint;
  #rejection?: Omit<Complaint, 'text'>;
  #spoke = false;

  constructor(turn: AgentTurn) {
    this.#turn = turn;
  }

  event(json: unknown): void {
    const event = Event.safeParse(json).data;
    if (!event) return;
    if (event.type === 'system') this.#system(event);
    else if (event.type === 'result') this.#result(event);
    else if (event.type !== 'rate_limit_event') this.#message(event);
    else {
      const { status, resetsAt, rateLimitType, isUsingOverage, unifiedWindows } = event.rate_limit_info;
      this.#turn.quota(fullestWindow([event.rate_limit_info, ...Object.values(unifiedWindows)]));
      const modelOnly = /opus|sonnet|overage_included/.test(rateLimitType) || undefined;
      const rejection = { kind: 'rate_limit', resetAt: resetsAt * 1000 || undefined, modelOnly } as const;
      this.#rejection = status === 'rejected' && !isUsingOverage ? rejection : undefined;
    }
  }

  stderrLine(line: string): void {
    if (line.includes('Background tasks still running')) this.#turn.warn(`Claude Code gave up waiting: ${line}`);
  }

  /** The call was put to `ask`, which deals with its denial. */
  wasAsked(toolUseId: string): void {
    this.#askedIds.add(toolUseId);
  }

  ignoreResultOf(toolUseId: string): void {
    this.#ignoredIds.add(toolUseId);
  }

  #system(event: z.infer<typeof System>): void {
    // Only `init` is believed: the result of a failed resume has an id too.
    if (event.subtype === 'init') {
      this.#turn.session(event.session_id);
      this.#turn.working();
      for (const { name, status } of event.mcp_servers)
        if (/failed|needs-auth/.test(status)) this.#turn.serverFailed(name, status);
    }
    if (event.subtype === 'background_tasks_changed')
      this.#turn.inBackground(event.tasks.map((task) => task.description));
    if (event.subtype === 'model_fallback') this.#turn.warn(event.content);
    if (event.subtype === 'permission_denied') this.#deniedIds.add(event.tool_use_id);
    if (event.subtype === 'api_retry') {
      const text = event.error_status ? `API Error: ${event.error_status} ${event.error}` : 'Connection error';
      this.#turn.retrying({ text, kind: KINDS[event.error], ...this.#rejection }, event.retry_delay_ms);
    }
  }

  #message({ type, message, error, parent_tool_use_id: subagent }: z.infer<typeof Message>): void {
    if (error || message.model === '<synthetic>') {
      this.#apiError = { text: message.content.map(({ text }) => text).join('\n'), kind: KINDS[error] };
      return;
    }
    if (type === 'assistant') {
      this.#apiError = undefined;
      this.#turn.progress();
      if (message.usage) this.#turn.replied(message.id, message.usage);
    }
    for (const block of message.content) {
      if (block.type === 'tool_use') this.#turn.toolCalled(block.id, toolCall(block.name, block.input));
      if (block.type === 'tool_result') this.#toolResult(block);
      if (block.type === 'text' && type === 'assistant' && !subagent) {
        this.#spoke = true;
        this.#turn.message(block.text);
      }
    }
  }

  #toolResult({ tool_use_id: id, content, is_error }: z.infer<typeof Block>): void {
    if (this.#ignoredIds.has(id)) return;
    const text = typeof content === 'string' ? content : content.map((part) => part.text).join('\n');
    if (is_error && REFUSAL.test(text)) this.#deniedIds.add(id);
    this.#turn.toolReturned(id, text, this.#deniedIds.has(id) ? 'denied' : is_error ? 'error' : 'ok');
  }

  #result({ usage, modelUsage, total_cost_usd: costUsd, ...event }: z.infer<typeof Result>): void {
    const turn = this.#turn;
    if (usage && turn.sessionId) {
      // After background work there is a further result, with tokens of its own.
      turn.meter.reported = { ...addUsage(turn.meter.reported, { ...usage, costUsd }), costUsd };
      turn.meter.sessionTokens = modelUsage;
    }
    for (const { tool_name, tool_input, tool_use_id } of event.permission_denials) {
      const isDealtWith = this.#deniedIds.has(tool_use_id) || this.#askedIds.has(tool_use_id);
      if (!isDealtWith) turn.denied(toolCall(tool_name, tool_input));
    }
    if (event.is_error === false && !event.subtype.startsWith('error') && !this.#apiError?.kind) {
      // A built-in slash command answers in the result alone.
      if (!this.#spoke) turn.message(event.result);
      turn.finish({ result: 'done' });
      return;
    }
    const text = event.result || this.#apiError?.text || event.errors.join('\n') || event.subtype;
    const flagged = event.subtype === 'error_max_budget_usd' ? 'budget' : this.#apiError?.kind;
    // Claude flags every 429 as `rate_limit`, and only the text tells a spending cap or a busy server from one.
    const kind = flagged === 'rate_limit' ? (turn.kindOf(text) ?? flagged) : flagged;
    const rejection = kind === undefined || flagged === 'rate_limit' ? this.#rejection : undefined;
    turn.finish({ result: 'failed', text, kind, ...(rejection?.resetAt || !kind ? rejection : {}) });
  }
}
