// A change that could not land goes back to its agent with its target merged in. It is all or nothing: unless the agent
// finishes, the branch and the worktree are as before.
import { Refusal } from '../../refusal.ts';
import type { Checkout } from './checkout.ts';
import { leaveToAgent, returnTo } from './commit.ts';
import { inspect } from './inspection.ts';

/** The worktree is committed. `tip` is the target's. */
export async function startMending(checkout: Checkout, target: string, tip?: string): Promise<string | undefined> {
  if (!tip) throw new Refusal('setup', `There is no branch ${target} any more. Land the change with --into BRANCH.`);
  checkout.save({ beforeMending: checkout.lastCommit, target });
  return mergeForAgent(checkout, tip);
}

/** Gives what the agent has to resolve, if anything. */
export async function mergeForAgent(checkout: Checkout, commit: string): Promise<string | undefined> {
  await checkout.startMerge(commit);
  const found = await inspect(checkout);
  await leaveToAgent(checkout, found);
  return found.unfinished;
}

export async function undoMending(checkout: Checkout): Promise<void> {
  const commit = checkout.record.beforeMending;
  if (!commit) return;
  await returnTo(checkout, commit);
  checkout.save({ commit, beforeMending: undefined });
}
