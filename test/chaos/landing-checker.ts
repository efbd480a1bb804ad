// Holds what the plane says of changes against git.
import type { Violation } from './rules.ts';

export interface Target {
  /** Its first parents, oldest first. */
  history: { commit: string; tree: string; isByHand: boolean }[];
  /** Every commit that it has ever pointed at. */
  tips: string[];
  files: string[];
  /** The lines of the file that several jobs write. */
  shared: string[];
}

export interface ChangeFate {
  job: string;
  runner: string;
  /** Whether its job writes the shared file too. */
  shares: boolean;
  wanted: 'landed' | 'discarded';
  /** What the plane says in the end. */
  state?: string;
  error?: string | null;
}

export interface LandingEvidence {
  changes: ChangeFate[];
  /** By runner. */
  targets: Record<string, Target>;
}

function* changeFaults(change: ChangeFate, { files, shared }: Target): Generator<Violation> {
  const { job, shares, wanted, state, error } = change;
  const lines = shared.filter((line) => line === job).length;
  const parts = [files.includes(`${job}.txt`), ...(shares ? [lines > 0] : [])];
  if (state !== wanted) yield { rule: 'landingLost', detail: `${job} is ${state}, and not ${wanted}: ${error}` };
  else if (parts.includes(wanted !== 'landed'))
    yield { rule: 'landingLost', detail: `${job} is ${state}, and the target says otherwise` };
  if (lines > 1) yield { rule: 'landingDoubled', detail: `${job} is in the shared file ${lines} times` };
}

function* targetFaults(runner: string, { history, tips }: Target, checkedTrees: Set<string>): Generator<Violation> {
  const commits = new Map(history.map((each) => [each.commit, each]));
  for (const tip of tips) {
    const commit = commits.get(tip);
    if (!commit) yield { rule: 'rewound', detail: `${tip} on ${runner}` };
    else if (!commit.isByHand && !checkedTrees.has(commit.tree))
      yield { rule: 'unchecked', detail: `${tip} on ${runner}` };
  }
  for (const [place, { commit, tree }] of history.entries())
    if (tree === history[place - 1]?.tree)
      yield { rule: 'landingDoubled', detail: `${commit} on ${runner} changes nothing` };
}

export function checkLandings({ changes, targets }: LandingEvidence, checkedTrees: Set<string>) {
  const counted = (state: string) => changes.filter((change) => change.state === state).length;
  return {
    violations: [
      ...changes.flatMap((change) => [...changeFaults(change, targets[change.runner])]),
      ...Object.entries(targets).flatMap(([runner, target]) => [...targetFaults(runner, target, checkedTrees)]),
    ],
    counts: { landed: counted('landed'), discarded: counted('discarded') },
  };
}
