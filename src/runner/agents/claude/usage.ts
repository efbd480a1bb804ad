// How Claude tells of tokens and of its account's quota.
import { z } from 'zod';
import { count } from '../event-fields.ts';
import type { Quota } from '../turn.ts';
import type { Tokens } from '../usage-meter.ts';

/** Claude's own input figure leaves out what was written to the cache or read from it. */
const tokens = (fresh: number, written: number, read: number, outputTokens: number): Tokens => ({
  inputTokens: fresh + written + read,
  outputTokens,
  cachedTokens: read,
});

export const ApiUsage = z
  .object({
    input_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
    output_tokens: count,
  })
  .transform((usage) =>
    tokens(usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens, usage.output_tokens),
  )
  .optional()
  .catch(undefined);

const OfModel = z.object({
  inputTokens: count,
  cacheCreationInputTokens: count,
  cacheReadInputTokens: count,
  outputTokens: count,
});

export const SessionUsage = z
  .record(z.string(), OfModel)
  .transform((models) => {
    const sum = (figure: keyof z.infer<typeof OfModel>) =>
      Object.values(models).reduce((total, model) => total + model[figure], 0);
    return tokens(
      sum('inputTokens'),
      sum('cacheCreationInputTokens'),
      sum('cacheReadInputTokens'),
      sum('outputTokens'),
    );
  })
  .optional()
  .catch(undefined);

export const QuotaWindow = z.object({
  utilization: z.number().nonnegative().optional().catch(undefined),
  resetsAt: count,
});

export function fullestWindow(windows: z.infer<typeof QuotaWindow>[]): Quota | undefined {
  return windows
    .flatMap(({ utilization, resetsAt }) =>
      utilization === undefined || !resetsAt ? [] : { used: Math.min(utilization, 1), resetAt: resetsAt * 1000 },
    )
    .sort((a, b) => b.used - a.used || b.resetAt - a.resetAt)[0];
}
