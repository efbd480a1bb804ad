// One agent plans, one agent for each part works in a git worktree of its own, and a person approves the branches.
//
//   bifrost run:create --entry plan-fix-approve.ts --inputs '{"goal": "Drop lodash", "parts": ["api", "web"]}'
//   bifrost task:post RUN ship --status ok
import type { ProcessContext } from 'bifrost-jobs';

interface Inputs {
  goal: string;
  parts: string[];
}

export default async function ({ goal, parts }: Inputs, ctx: ProcessContext) {
  if (!goal || !Array.isArray(parts)) throw new Error('The inputs need a goal, and a list of parts.');
  const plan = await ctx.task('plan', {
    type: 'research',
    payload: { topic: `Plan this change, part by part (${parts.join(', ')}):\n${goal}` },
  });
  await ctx.hook('post-planning', { plan: plan.lastMessage });

  const fixes = await Promise.all(
    parts.map((part) =>
      ctx.task(`fix:${part}`, {
        type: 'session',
        payload: { prompt: `${plan.lastMessage}\n\nCarry out the part "${part}" of this plan.`, worktree: true },
      }),
    ),
  );

  const branches = fixes.map(({ branch }) => branch);
  await ctx.breakpoint('ship', { question: `Ship ${branches.join(', ')}?`, context: { goal, branches } });
  return { branches };
}
