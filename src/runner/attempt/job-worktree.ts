// A worktree as one attempt uses it: opened by the job's options and its root's, then committed and reported.
import { existsSync } from 'node:fs';
import { defaultBranch } from '../../protocol/branch-name.ts';
import type { Assignment } from '../../protocol/exchange.ts';
import { shellWord } from '../../protocol/text.ts';
import { type WorktreeOptions, worktreeOptions } from '../../protocol/work.ts';
import { errorMessage } from '../errors.ts';
import { Refusal } from '../refusal.ts';
import { updateClone } from '../workspace/clone.ts';
import { fetchedCommit, fetchIfThere, pushBranch, remoteUrl } from '../workspace/git/remote.ts';
import { patiently } from '../workspace/git/remote-faults.ts';
import type { Repository } from '../workspace/git/repository.ts';
import type { Checkout } from '../workspace/worktree/checkout.ts';
import { cleanUpIdle } from '../workspace/worktree/clean-up.ts';
import { commitWork, leaveToAgent, whileChecking } from '../workspace/worktree/commit.ts';
import type { Preparation } from '../workspace/worktree/create.ts';
import { defuseCommits } from '../workspace/worktree/defusing.ts';
import { dependencyWarnings } from '../workspace/worktree/dependencies.ts';
import type { Inspection } from '../workspace/worktree/inspection.ts';
import { mergeForAgent, startMending, undoMending } from '../workspace/worktree/mending.ts';
import { openWorktree } from '../workspace/worktree/open.ts';
import { diffBase, diffstatOf, patchOf } from '../workspace/worktree/patch.ts';
import { letGo } from '../workspace/worktree/records.ts';
import { fillSubmodules } from '../workspace/worktree/submodules.ts';
import type { Attempt, TurnSettings } from './context.ts';
import { counterpart, hasSerialChecks, inLineForCheck, preparationOf, repositoryAt, setupReuse } from './project.ts';
import { conflictsPrompt } from './prompt.ts';
import type { ScriptResult } from './script.ts';

const PORT_TAKEN = /EADDRINUSE|address already in use|port (\d+ )?is already (in use|allocated)/i;

/** Whether the job may begin from commits that an agent has made and that have not landed. */
const hasAgentsWork = ({ work, inputs, payload }: Assignment): boolean => {
  const { base, branch } = worktreeOptions(payload.worktree) ?? {};
  const isJobsBranch = (name?: string) => name !== undefined && /(^|\/)bifrost\//.test(name);
  return Boolean(work.branch) || inputs.some(({ commit }) => commit) || [base, branch].some(isJobsBranch);
};

export class JobWorktree {
  private readonly repository: Repository;
  /** Removing old worktrees takes seconds each, so it goes on while the job works. */
  private readonly cleaning: Promise<void>;
  private isRemoteSilent = false;

  private constructor(
    private readonly attempt: Attempt,
    private readonly options: WorktreeOptions,
    private readonly preparation: Preparation,
    private readonly checkout: Checkout,
    private readonly settings: TurnSettings,
  ) {
    this.repository = preparation.repository;
    const { home, log } = attempt.owner;
    this.cleaning = cleanUpIdle(home, checkout.git.host, settings.signal).catch((error) =>
      log.warn(`Cannot remove idle worktrees: ${errorMessage(error)}`),
    );
  }

  /** `settings.folder` is in the user's checkout. Undefined for a job that wants no worktree. */
  static async open(attempt: Attempt, settings: TurnSettings): Promise<JobWorktree | undefined> {
    const { assignment, owner, warnings } = attempt;
    const options = worktreeOptions(assignment.payload.worktree);
    if (!options) return undefined;
    const { folder, environment, stateFolder, signal } = settings;
    const host = { environment, stateFolder };
    const { repo } = assignment.payload;
    const isNew = assignment.work.branch === undefined || !existsSync(folder);
    if (repo && isNew) await updateClone(repo, owner, host, signal);
    const repository = await repositoryAt(folder, owner, host);
    const warn = (warning: string) => void (warnings.includes(warning) || warnings.push(warning));
    const preparation = preparationOf(repository, options, settings, { ...attempt, warn }, !hasAgentsWork(assignment));
    const checkout = await openWorktree({
      ...preparation,
      reuse: setupReuse(repository, options, settings, attempt),
      jobId: assignment.jobId,
      branch: assignment.work.branch ?? options.branch ?? defaultBranch(assignment),
      isReturning: assignment.work.branch !== undefined,
      base: options.base,
      push: options.push || options.pr,
      isShared: options.pr,
      fetch: options.fetch || repository.isClone,
      inputs: assignment.inputs,
    });
    const { branch, target } = checkout.record;
    const remote = await remoteUrl(repository.git);
    attempt.updater.record({
      work: { branch, repository: repository.top, ...(target && { target }), ...(remote && { remote }) },
    });
    return new JobWorktree(attempt, options, preparation, checkout, settings);
  }

  get branch(): string {
    return this.checkout.record.branch;
  }

  get lastCommit(): string {
    return this.checkout.lastCommit;
  }

  /** Where the job works. */
  folder(): string {
    return counterpart(this.settings.folder, this.repository.top, this.checkout.record.path);
  }

  /** Commits nothing if the result has something `unfinished`. */
  async commit(): Promise<Inspection> {
    const { checkout } = this;
    const { assignment } = this.attempt;
    const message = `${assignment.title.replace(/\p{Cc}+/gu, ' ')}\n\nBifrost-Job: ${assignment.jobId}\n`;
    try {
      const found = await commitWork(checkout, message, this.repository.top);
      if (this.options.pr && !found.unfinished) await this.defuse();
      if (!checkout.record.beforeMending) await this.reportCommit();
      return found;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const fix = 'Put that right, then resume the job.';
      throw new Refusal(
        'setup',
        `The work in ${checkout.record.path} could not be committed: ${errorMessage(error)}\n${fix}`,
      );
    }
  }

  /** Once the remote could not be asked, the job goes on without it, and its change defuses and pushes the branch later. */
  private async defusedCommits() {
    const { git, record, warn } = this.checkout;
    if (this.isRemoteSilent) return undefined;
    return defuseCommits(git, record, this.lastCommit, this.settings.signal, warn).catch(() => {
      this.isRemoteSilent = true;
    });
  }

  private async defuse(): Promise<void> {
    const { checkout, lastCommit } = this;
    const made = await this.defusedCommits();
    if (!made) return;
    await checkout.attach(made.tip, lastCommit);
    checkout.save(made.record);
  }

  /** Merges in what the job has to deal with, and gives what the agent should be told of that. */
  async startMerging(): Promise<string | undefined> {
    const unfinished = (await this.mergePushed()) ?? (await this.startMending());
    return unfinished && conflictsPrompt(unfinished);
  }

  /** What people have pushed to a pull request is on the branch by now, unless it conflicts. */
  private async mergePushed(): Promise<string | undefined> {
    const { checkout } = this;
    const pushed = this.options.pr && (await fetchedCommit(checkout.git, this.branch));
    if (!pushed || (await checkout.git.contains(this.lastCommit, pushed))) return undefined;
    return (await this.commit()).unfinished ?? mergeForAgent(checkout, pushed);
  }

  private async startMending(): Promise<string | undefined> {
    const { repository, checkout } = this;
    const { assignment, progress } = this.attempt;
    const { signal } = this.settings;
    const { target, fetch = repository.isClone } = assignment.errand?.mending ?? {};
    if (!target) return undefined;
    // Whatever an earlier attempt did has been undone.
    if (assignment.previous) progress.save({ stage: 'work', untold: 'task', message: undefined });
    const tip = fetch
      ? await patiently(repository.git, signal, () => fetchIfThere(repository, target, signal))
      : await repository.git.commitOf(`refs/heads/${target}`);
    const unfinished = (await this.commit()).unfinished ?? (await startMending(checkout, target, tip));
    // All that a pull request lacked was the merge, so the agent is needed only if the check fails on it.
    if (!unfinished && assignment.errand?.feedback) progress.save({ stage: 'verify' });
    return unfinished;
  }

  leaveToAgent(found: Inspection): Promise<void> {
    return leaveToAgent(this.checkout, found);
  }

  /** Runs a check of the last commit, and leaves nothing of what the check wrote. */
  async check(launch: () => Promise<ScriptResult | undefined>): Promise<ScriptResult | undefined> {
    const { checkout, repository, attempt } = this;
    await fillSubmodules(checkout.git, repository.top, this.preparation);
    const result = await inLineForCheck(repository, attempt, this.settings.signal, () =>
      whileChecking(checkout, () => launch().finally(() => attempt.artifacts.collect(this.folder()))),
    );
    if (result?.failure && PORT_TAKEN.test(result.output) && !hasSerialChecks(repository, attempt.owner)) {
      checkout.warn(
        `A check found its port in use, perhaps by another job's check. To have the checks of this repository take turns, run on the runner's machine: bifrost root add ${shellWord(repository.top)} --serial-checks`,
      );
    }
    if (result?.failure) dependencyWarnings(result.output, this.settings.folder, this.folder()).forEach(checkout.warn);
    return result;
  }

  /** Commits the work, unless the job is done and so has. Pushes it, lets go of the branch, and gives the patch. */
  async close(isDone: boolean): Promise<string> {
    const { checkout } = this;
    const { git, record, warn } = checkout;
    try {
      if (record.beforeMending) {
        if (!isDone) await undoMending(checkout);
        checkout.save({ beforeMending: undefined });
        if (isDone) await this.reportCommit();
      }
      const unfinished = isDone ? undefined : (await this.commit()).unfinished;
      if (unfinished)
        warn(`An attempt ended with ${unfinished}, so its last edits were left uncommitted in ${record.path}.`);
      else {
        await checkout.detach(checkout.lastCommit);
        checkout.save({ state: 'parked' });
        await this.push(isDone);
      }
      const { patch, note } = await patchOf(git, await diffBase(checkout, this.lastCommit), this.lastCommit);
      if (note) warn(note);
      return patch;
    } finally {
      letGo(record.path);
      await this.cleaning;
    }
  }

  /** In place of `close`, while a person is at work in it. */
  leave(): void {
    letGo(this.checkout.record.path);
  }

  private async reportCommit(): Promise<void> {
    const { checkout, lastCommit: commit } = this;
    const diffstat = await diffstatOf(checkout.git, await diffBase(checkout, commit), commit);
    this.attempt.updater.record({ work: { commit, diffstat, pushed: false } });
  }

  private async push(isDone: boolean): Promise<void> {
    const { signal } = this.settings;
    // A job that was stopped may belong to another runner by now.
    if (!(this.options.push || (this.options.pr && isDone)) || signal.aborted) return;
    if (this.options.pr && ((await this.defusedCommits()) || this.isRemoteSilent)) return;
    const warning = await pushBranch(this.repository, this.branch, signal);
    if (!warning) this.attempt.updater.record({ work: { pushed: true } });
    // The branch of a pull request is pushed until it is there, and its change says what stands in the way.
    else if (!this.options.pr) this.checkout.warn(warning);
  }
}
