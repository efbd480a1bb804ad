// Holds each issue's way to a merge against what the forge has, and what the agents did.
import type { Execution } from './ledger.ts';
import type { Violation } from './rules.ts';

export interface IssueFate {
  number: number;
  /** The names that the issue and the feedback on its pull request give their jobs. */
  job: string;
  feedbackJob: string;
  /** The feedback was a review, which gets a reply, and not a failed check. */
  isReviewed: boolean;
  /** For each of its pull requests. */
  merged: boolean[];
  /** Bifrost's, on the issue and on its pull request. */
  comments: string[];
  replies: string[];
  /** Those of its two jobs that the default branch has. */
  files: string[];
  /** Why its landing failed. */
  refusal?: string;
  /** What the plane says of its change in the end. */
  state?: string;
}

function* faultsOf(issue: IssueFate, executionsOf: Map<string, Execution[]>): Generator<Violation> {
  const { job, feedbackJob, isReviewed, merged, comments, replies, files, refusal, state } = issue;
  const jobsNamed = (name: string) => new Set(executionsOf.get(name)?.map(({ jobId }) => jobId)).size;
  const tallies: [string, number, number][] = [
    ['jobs', jobsNamed(job), 1],
    ['jobs for its feedback', jobsNamed(feedbackJob), 1],
    ['pull requests', merged.length, 1],
    ['comments', comments.length, 1],
    ['replies', replies.length, Number(isReviewed)],
    ['files on the default branch', files.length, 2],
  ];
  for (const [what, has, wanted] of tallies)
    if (has !== wanted)
      yield { rule: has > wanted ? 'forgeDoubled' : 'forgeLost', detail: `${job} has ${has} ${what}` };
  if (refusal) yield { rule: 'landingLost', detail: `${job}: ${refusal}` };
  if (!merged[0] || state !== 'landed' || !comments[0]?.includes('merged'))
    yield {
      rule: 'forgeLost',
      detail: `${job} is ${state}, merged: ${merged[0]}, and its comment says ${comments[0]}`,
    };
}

/** `jobs` are those that the plane has made for them, by the agents' word. */
export function checkForge(issues: IssueFate[], executionsOf: Map<string, Execution[]>) {
  const firsts = issues
    .flatMap(({ job, feedbackJob }) => [job, feedbackJob])
    .flatMap((name) => executionsOf.get(name)?.[0] ?? []);
  return {
    violations: issues.flatMap((issue) => [...faultsOf(issue, executionsOf)]),
    jobs: firsts.map(({ job, jobId }) => ({ name: job, id: jobId, portable: false })),
  };
}
