// What a turn has used. A CLI may tell it reply by reply, for the turn, or for the whole session, and each has gaps.
import type { Usage } from '../../protocol/job.ts';
import { addUsage } from '../../protocol/usage.ts';
import type { SessionMemory } from './session-memory.ts';

const NOTHING: Usage = { inputTokens: 0, outputTokens: 0, cachedTokens: 0, costUsd: 0 };
const TOKEN_FIGURES = ['inputTokens', 'outputTokens', 'cachedTokens'] as const;

export type Tokens = Omit<Usage, 'costUsd'>;

export class UsageMeter {
  /** As the CLI's result has it, running totals included. */
  reported?: Usage;
  /** The session's tokens, where the result has them beside the turn's. They include subagents and a reply cut short. */
  sessionTokens?: Tokens;
  /** The replies so far. They state no cost, which the session's next result makes up for. */
  streamed?: Usage;
  readonly #replies = new Set<string>();

  /** A reply may be told of once for each of its parts. Says whether this one was new. */
  reply(id: string, tokens: Tokens): boolean {
    if (this.#replies.has(id)) return false;
    this.#replies.add(id);
    this.streamed = addUsage(this.streamed, { ...tokens, costUsd: 0 });
    return true;
  }

  /** `earlier` is absent for a new session. `totals` are the figures of `reported` that run on across turns. */
  ofTurn(earlier: SessionMemory | undefined, totals: readonly Exclude<keyof Usage, 'unpriced'>[]): Usage | undefined {
    const { reported, streamed, sessionTokens } = this;
    if (!reported) return streamed;
    const usage = { ...reported };
    for (const figure of totals) {
      const [now, before] = [reported[figure], earlier?.reported?.[figure] ?? 0];
      // A total that fell was counted afresh.
      if (now !== null && now >= before) usage[figure] = Number((now - before).toFixed(9));
    }
    const tokensBefore = earlier ? earlier.sessionTokens : NOTHING;
    for (const figure of TOKEN_FIGURES) {
      const growth = sessionTokens && tokensBefore ? sessionTokens[figure] - tokensBefore[figure] : 0;
      usage[figure] = Math.max(usage[figure], streamed?.[figure] ?? 0, growth);
    }
    return usage;
  }
}
