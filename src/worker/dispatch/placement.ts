import { AGENT_CLIS, addCommand, installCommand, isAgentCli, permits } from '../../protocol/backends.ts';
import type { Needs } from '../../protocol/needs.ts';
import {
  ABSENCES,
  type Conditions,
  covers,
  isMismatch,
  OBSTACLES,
  type Option,
  optionsFor,
  unmetNeeds,
} from '../../protocol/obstacles.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import type { JobRow } from '../jobs/schema.ts';

export type Place = Pick<JobRow, 'rank' | 'seq'>;

export const byPlace = (a: Place, b: Place): number => a.rank - b.rank || a.seq - b.seq;

/** Started jobs go before all others, then higher priorities. */
export const rankOf = (job: Pick<JobRow, 'priority' | 'startedAt'>): number =>
  (job.startedAt === null ? 10_000_000 : 0) - job.priority;

const preferring = <Item>(items: Item[], isPreferred: (item: Item) => boolean): Item[] =>
  items.some(isPreferred) ? items.filter(isPreferred) : items;

const isPresent = ({ obstacles }: Option): boolean => !obstacles.some(({ kind }) => ABSENCES.some((it) => it === kind));

/**
 * The options worth waiting for. While a runner that grants the permissions asked for is online, only those count.
 * Otherwise the job runs with less, and the runner puts a warning on it.
 */
export function viableOptions(
  needs: Needs,
  runners: readonly RunnerRow[],
  conditions: Conditions<RunnerRow>,
): Option<RunnerRow>[] {
  const suited = optionsFor(needs, runners, conditions).filter(({ obstacles }) => !obstacles.some(isMismatch));
  const granting = suited.filter(({ runner }) =>
    permits(runner.profile.permissions ?? 'read', needs.permissions ?? 'read'),
  );
  return preferring(granting.some(({ runner }) => runner.online) ? granting : suited, isPresent);
}

/** When the last hold on an option lets a trial through. 0 if there is none. */
export const opensAt = ({ runner, choice }: Option): number =>
  Math.max(0, ...runner.holds.filter((hold) => covers(hold, choice)).map((hold) => Date.parse(hold.until)));

/** The first of those that measure least. */
const least = <Item>(items: Item[], measure: (item: Item) => number): Item | undefined =>
  items.reduce<Item | undefined>((best, item) => (best && measure(best) <= measure(item) ? best : item), undefined);

/** One obstacle outweighs all lighter ones together. */
const weightOf = ({ obstacles }: Option): number =>
  obstacles.reduce((sum, { kind }) => sum + 2 ** (OBSTACLES.length - OBSTACLES.indexOf(kind)), 0);

/**
 * Where a job starts if this has no obstacles, and otherwise what it waits for. Its backend is the first that is not
 * held, or else the one that opens soonest: a busy backend is waited for, not skipped. Of equal runners, the one with
 * the most room gets it.
 */
export function bestOption(
  needs: Needs,
  runners: readonly RunnerRow[],
  conditions: Conditions<RunnerRow>,
): Option<RunnerRow> | undefined {
  const viable = viableOptions(needs, runners, conditions);
  const soonest = least(viable, (option) => Math.max(conditions.now, opensAt(option)));
  const options = viable.filter(({ choice }) => choice === soonest?.choice);
  const lightest = Math.min(...options.map(weightOf));
  return least(
    options.filter((option) => weightOf(option) === lightest),
    ({ runner }) => -(conditions.roomOn?.(runner) ?? 0),
  );
}

/** The error for a job whose backend no known runner has. Undefined if one has it, or if no runner is known yet. */
export function missingBackend(needs: Needs, runners: readonly RunnerRow[]): string | undefined {
  const [unmet] = unmetNeeds(optionsFor(needs, runners, { now: 0 }));
  const [runner] = unmet?.kind === 'backend' ? unmet.nearest : [];
  const backend = needs.choices[0]?.backend;
  if (!runner || !backend) return undefined;
  const usualFix =
    backend === 'shell'
      ? 'Start the runner with BIFROST_SHELL=1.'
      : isAgentCli(backend)
        ? `Set ${AGENT_CLIS[backend].pathVariable}, or run: ${installCommand(backend)}`
        : `Run: ${addCommand(backend)}`;
  return `No runner for this job has the ${backend} backend. On ${runner.name}: ${runner.profile.missing?.[backend] ?? usualFix}`;
}
