import { z } from 'zod';
import { jsonWithin } from './limits.ts';

/** These fire by themselves. */
export const LIFECYCLE_HOOKS = [
  'on-run-start',
  'on-run-complete',
  'on-run-fail',
  'on-task-start',
  'on-task-complete',
  'on-iteration-start',
  'on-iteration-end',
  'on-step-dispatch',
  'on-breakpoint',
] as const;

/** A process calls these, and they can veto. */
export const GATE_HOOKS = ['pre-commit', 'pre-branch', 'post-planning', 'on-score'] as const;
export type GateHook = (typeof GATE_HOOKS)[number];

export const HOOK_NAMES = [...LIFECYCLE_HOOKS, ...GATE_HOOKS] as const;
export type HookName = (typeof HOOK_NAMES)[number];

export const HOOK_LIMITS = { files: 20, outputBytes: 16_000, stderrChars: 2000 } as const;

/** What became of one hook file. */
export const HookOutcome = z.object({
  hook: z.string(),
  path: z.string(),
  status: z.enum(['ok', 'vetoed', 'no_json', 'failed', 'timeout', 'skipped']),
  /** For every status but `ok`: what happened, and the fix. */
  reason: z.string().optional(),
  exitCode: z.int().optional(),
  output: jsonWithin(HOOK_LIMITS.outputBytes).optional(),
  stderr: z.string().optional(),
  durationMs: z.number().optional(),
});
export type HookOutcome = z.infer<typeof HookOutcome>;

/** A gate that breaks stays shut. */
export const isVeto = ({ status }: HookOutcome): boolean => ['vetoed', 'failed', 'timeout'].includes(status);
