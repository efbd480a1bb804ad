// What git shows of one repository's open changes: what became of their branches, and how they stand to each other.
import { isDeepStrictEqual } from 'node:util';
import type { Sighting, WatchedChange } from '../../protocol/change-exchange.ts';
import { setMark } from '../workspace/git/marks.ts';
import { remoteUrl } from '../workspace/git/remote.ts';
import { isOlder, type Repository, targetRef } from '../workspace/git/repository.ts';
import { diffstatOf, patchOf } from '../workspace/worktree/patch.ts';
import { isHeld, readRecord, worktreePath } from '../workspace/worktree/records.ts';
import { targetOf } from '../workspace/worktree/starting-point.ts';
import { type Head, headAt, mergeableHead, newCommits } from './history.ts';

/** The first git that merges without a worktree. With an older one, a conflict shows only in a landing. */
const MERGING_GIT = '2.38';
/** Pairs grow with the square, so only this many of the newest changes are compared with each other. */
const MOST_COMPARED = 60;
const MOST_REMEMBERED = 10_000;

export type Sight = (change: WatchedChange, news: Partial<Sighting>) => void;

/** How a commit stands to a target's tip. */
interface Standing {
  commits: string[];
  /** What its own work is measured against. */
  base?: string;
  files: string[];
  isMerged: boolean;
  conflicts: boolean;
}

interface Placed extends Standing {
  change: WatchedChange;
  target?: string;
}

export class Survey {
  /** Answers about commits, which hold until a change is marked as landed by hand. */
  private readonly known = new Map<string, unknown>();
  private canMerge = false;

  constructor(
    private readonly repository: Repository,
    private readonly home: string,
  ) {}

  /** `tips` has each branch's commit, by its ref. `changes` are the newest first. */
  async look(changes: WatchedChange[], tips: Map<string, string>, sight: Sight, signal: AbortSignal): Promise<void> {
    const { git, top } = this.repository;
    if (this.known.size > MOST_REMEMBERED) this.known.clear();
    this.canMerge = await this.once('version', async () => !isOlder(await git.version(), MERGING_GIT));
    const remote = await remoteUrl(git);
    const placed: Placed[] = [];
    for (const change of changes) {
      signal.throwIfAborted();
      const target = change.target ?? (await targetOf(this.repository, this.home, change));
      if (!change.repository) sight(change, { repository: top });
      if (remote && change.remote !== undefined && change.remote !== remote) sight(change, { remote });
      if (!change.target && target) sight(change, { target });
      const standing = await this.follow(
        change,
        tips.get(`refs/heads/${change.branch}`),
        tips.get(targetRef(this.repository, target ?? '')),
        sight,
      );
      if (standing) placed.push({ ...standing, change, target });
    }
    const compared = placed.slice(0, MOST_COMPARED);
    for (const one of placed) {
      signal.throwIfAborted();
      const { change, conflicts } = one;
      const beneath = placed.filter(
        (other) => other.change.commit !== change.commit && one.commits.includes(other.change.commit),
      );
      const stackedOn = beneath.map((other) => other.change.id).filter((id) => !change.stackedOn.includes(id));
      const conflictsWith: string[] = [];
      for (const other of compared.includes(one) ? compared : [])
        if (await this.clash(one, other)) conflictsWith.push(other.change.id);
      if (stackedOn.length > 0) sight(change, { stackedOn });
      if (!isDeepStrictEqual(new Set(conflictsWith), new Set(change.conflictsWith))) sight(change, { conflictsWith });
      if (conflicts !== change.conflictsWithTarget) sight(change, { conflictsWithTarget: conflicts });
    }
  }

  private async once<Value>(key: string, find: () => Promise<Value>): Promise<Value> {
    const value = (this.known.get(key) ?? (await find())) as Value;
    this.known.set(key, value);
    return value;
  }

  /** Sights what a person has done to the branch. Gives its standing if it is as the plane has it. */
  private async follow(change: WatchedChange, tip: string | undefined, targetTip: string | undefined, sight: Sight) {
    const { git, commonDir } = this.repository;
    const path = worktreePath(this.home, commonDir, change.branch);
    const isBusy = change.isBusy || isHeld(path);
    const commit = isBusy || !tip ? await this.once(change.commit, () => git.commitOf(change.commit)) : tip;
    const head = targetTip && (await this.once(`head ${targetTip}`, () => headAt(git, targetTip)));
    const standing =
      commit && head ? await this.once(`${commit} on ${targetTip}`, () => this.standing(commit, head)) : undefined;
    if (isBusy) return standing;
    if (commit && head && standing?.isMerged) {
      const mergedAt = head.landed.find(({ changeId }) => changeId === change.id)?.landedCommit ?? head.commit;
      if (standing.commits.length > 0) await this.markSquashed(change, commit, mergedAt);
      sight(change, { mergedAt });
    } else if (!tip) sight(change, { isDeleted: true });
    else if (tip === change.commit) return standing;
    else {
      const began = [readRecord(path)?.base, standing?.base].flatMap((each) => each ?? []);
      const base = (await git.ask(['merge-base', tip, ...began])) ?? change.commit;
      sight(change, {
        moved: {
          commit: tip,
          hasSameFiles: (await git.ask(['diff-tree', '--quiet', tip, change.commit])) !== undefined || undefined,
          diffstat: await diffstatOf(git, base, tip),
          patch: (await patchOf(git, base, tip)).patch,
        },
      });
    }
    return undefined;
  }

  /** Without a mark, a change that is stacked on it would conflict with the copy of its commits. */
  private async markSquashed({ id, branch }: WatchedChange, commit: string, landedCommit: string): Promise<void> {
    await setMark(this.repository.git, 'landed', { changeId: id, branch, commit, landedCommit });
    this.known.clear();
  }

  private async standing(commit: string, head: Head): Promise<Standing> {
    const { git } = this.repository;
    const commits = await newCommits(git, commit, head);
    if (commits.length === 0) return { commits: [], files: [], isMerged: true, conflicts: false };
    const onto = await mergeableHead(git, head, commits);
    const base = await git.ask(['merge-base', onto, commit]);
    const files = base ? await git.fields(['diff-tree', '-r', '--name-only', base, commit]) : [];
    const tree = this.canMerge ? await git.ask(['merge-tree', '--write-tree', onto, commit]) : '';
    // A target that it would not change has it by a squash or a rebase.
    const isMerged = files.length > 0 && tree === (await git.treeOf(head.commit));
    return { commits: commits.map(({ id }) => id), base, files, isMerged, conflicts: tree === undefined };
  }

  private async clash(one: Placed, other: Placed): Promise<boolean> {
    if (!this.canMerge || one === other || one.target !== other.target) return false;
    const pair = [one.change.commit, other.change.commit].sort();
    return this.once(pair.join(' with '), async () => {
      const files = new Set(one.files);
      const overlap = other.files.some((path) => files.has(path));
      return overlap && (await this.repository.git.ask(['merge-tree', '--write-tree', ...pair])) === undefined;
    });
  }
}
