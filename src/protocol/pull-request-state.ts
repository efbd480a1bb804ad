import type { PullRequest } from './change.ts';

const CHECKS = { none: 'open', pending: 'checks running', success: 'checks passed', failure: 'checks failed' };

export function pullRequestState({ state, checks, needsPerson }: PullRequest): string {
  if (state !== 'open') return state;
  return needsPerson ? `${CHECKS[checks]}, needs you` : CHECKS[checks];
}
