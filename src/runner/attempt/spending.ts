import { type Budget, capReached } from '../../protocol/budget.ts';
import type { Assignment } from '../../protocol/exchange.ts';
import type { Usage } from '../../protocol/job.ts';
import { shortId } from '../../protocol/text.ts';
import { addUsage } from '../../protocol/usage.ts';
import { failed } from '../agents/endings.ts';
import type { Failed } from '../agents/turn.ts';

/** What one attempt has spent, against what its job may spend. */
export class Spending {
  usage?: Usage;

  constructor(private readonly assignment: Assignment) {}

  add(usage: Usage | undefined): void {
    if (usage) this.usage = addUsage(this.usage, usage);
  }

  get left(): Budget | undefined {
    const { budget } = this.assignment;
    const { inputTokens = 0, outputTokens = 0, costUsd } = this.total ?? {};
    if (!budget) return undefined;
    return {
      tokens: budget.tokens && budget.tokens - inputTokens - outputTokens,
      costUsd: budget.costUsd && budget.costUsd - (costUsd ?? 0),
    };
  }

  /** The job's end, once a cap has been reached. */
  get exhausted(): Failed | undefined {
    const cap = capReached(this.assignment.budget, this.total);
    const fix = `To go on with a fresh budget: bifrost resume ${shortId(this.assignment.jobId)}`;
    return cap
      ? failed('budget', `The job was stopped before it had finished, having spent ${cap}. ${fix}`)
      : undefined;
  }

  private get total(): Usage | undefined {
    const { spent } = this.assignment;
    return this.usage ? addUsage(spent, this.usage) : (spent ?? undefined);
  }
}
