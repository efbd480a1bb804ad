// What a runner and the plane tell each other of changes. Landing one is a job, which has an errand.
import { z } from 'zod';
import type { Budget } from './budget.ts';
import type { ChangeState } from './change.ts';
import type { Payload } from './job-request.ts';
import { LIMITS } from './limits.ts';
import { jsonBytes } from './text.ts';
import { Diffstat, type LandingMethod, type WorktreeOptions } from './work.ts';

/** The folder that the change's job asked for, which leads to the repository and to where its commands run. */
export type Place = Pick<Payload, 'cwd' | 'project' | 'repo'>;

export const placeOf = ({ cwd, project, repo }: Place): Place => ({ cwd, project, repo });

/** A change as its runner should keep it. */
export interface WatchedChange extends Place {
  id: string;
  /** For `landed` and `discarded`, clear its branch and worktree away. For `open`, with `isUnsettled`, restore them. */
  state: ChangeState;
  /** Its state has changed, and the runner has yet to answer with `settled`. */
  isUnsettled: boolean;
  /** A follow-up or a landing is under way, so its branch may move at any moment. */
  isBusy: boolean;
  branch: string;
  commit: string;
  /** Its job's `worktree.base`. */
  base?: string;
  repository: string | null;
  /** Null until the runner has told. */
  remote?: string | null;
  /** Its pull request lacks `commit`, or has commits that a person pushed: bring both branches in step. */
  push?: boolean;
  /** Set once it has landed, perhaps on a forge. */
  landedCommit?: string | null;
  target: string | null;
  stackedOn: string[];
  conflictsWith: string[];
  conflictsWithTarget: boolean;
}

const ids = z.array(z.string().max(64)).max(500);

/** What git shows of a change, where that differs from what the plane has. It is sent until the plane has it. */
export const Sighting = z.object({
  id: z.string().max(64),
  /** The `commit` that the plane had. A sighting of an earlier state of the change counts for nothing. */
  knownCommit: z.string().max(64),
  repository: z.string().max(4096).optional(),
  target: z.string().max(250).optional(),
  remote: z.string().max(4096).optional(),
  /** The answer to `push`: the commit that the branch is at on both sides, or what keeps them apart, with the fix. */
  pushed: z.object({ commit: z.string().max(64) }).optional(),
  pushError: z.string().max(2000).optional(),
  /** Changes that its commits show it to build on, beyond those that the plane knows. */
  stackedOn: ids.optional(),
  conflictsWith: ids.optional(),
  conflictsWithTarget: z.boolean().optional(),
  /** Somebody has committed on its branch. */
  moved: z
    .object({
      commit: z.string().max(64),
      /** Only its history differs, so what was checked still holds. */
      hasSameFiles: z.boolean().optional(),
      diffstat: Diffstat,
      patch: z.string().refine((patch) => jsonBytes(patch) <= LIMITS.patchBytes, 'is too large.'),
    })
    .optional(),
  /** Its target has its work, as of this commit, though no landing put it there. */
  mergedAt: z.string().max(64).optional(),
  /** Its branch is gone, and its target does not have its work. */
  isDeleted: z.boolean().optional(),
  /** The runner has done what this state asks of it. */
  settled: z.enum(['open', 'landed', 'discarded']).optional(),
  /** With `settled`: what it had to leave as it was, and why. With `isDeleted` too, a restore has failed. */
  note: z.string().max(2000).optional(),
});
export type Sighting = z.infer<typeof Sighting>;

export const ChangeStatement = z.object({
  /** That of the last list which the runner was given. Null after a start. */
  revision: z.int().nullable(),
  sightings: z.array(Sighting).max(500),
});
export type ChangeStatement = z.infer<typeof ChangeStatement>;

/** Sent when the runner's revision is out of date. */
export interface ChangeList {
  revision: number;
  changes: WatchedChange[];
}

export interface Check {
  command: string;
  timeoutSeconds: number;
}

export interface LandingEntry extends Place, Pick<WorktreeOptions, 'setup' | 'copy' | 'base'> {
  id: string;
  title: string;
  branch: string;
  commit: string;
  method: LandingMethod;
  push: boolean;
  /** Its own `verify`, and any other that it has failed since it was asked to land. */
  checks: Check[];
  /** What it builds on. Each has landed, perhaps squashed, or comes earlier in this batch. */
  parents: { id: string; commit: string }[];
}

/** Merge these onto the target in order, check the result, and move the target. */
export interface Landing {
  /** Null for the branch that the changes began from, where the plane has not been told. */
  target: string | null;
  entries: LandingEntry[];
  /** Changes of this runner that are not asked to land. An entry that holds the commit of one is blocked. */
  unlanded: { id: string; commit: string }[];
}

/** Before the agent's turn, merge the target into the job's branch, and leave any conflict in the files. */
export interface Mending {
  target: string;
  /** It is the remote's target that the change conflicts with. */
  fetch?: boolean;
  /** What is left of the budget of the change's job. The assignment's `budget` has it too. */
  budget: Budget | null;
}

/** What the plane has made a job for. A runner gets one only with the capability `landing`. */
export interface Errand {
  landing?: Landing;
  mending?: Mending;
  /** It answers a pull request's checks, review or conflict, with what is left of the change's budget. */
  feedback?: { budget: Budget | null };
}
