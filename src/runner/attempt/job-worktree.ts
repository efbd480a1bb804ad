// A worktree as one lease of a job uses it: opened by the job's options and its root's, then committed and reported.
import { mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { quoted } from '../../protocol/fields.ts';
import { isInside } from '../../protocol/folders.ts';
import { type WorktreeOptions, worktreeOptions } from '../../protocol/work.ts';
import { Secrets } from '../agents/secrets.ts';
import { errorMessage } from '../errors.ts';
import { realPathOrSame } from '../files.ts';
import { Refusal } from '../refusal.ts';
import { pushBranch } from '../workspace/git/remote.ts';
import { findRepository, type Repository } from '../workspace/git/repository.ts';
import { isPrivate } from '../workspace/roots.ts';
import { defaultBranch } from '../workspace/worktree/branch-name.ts';
import type { Checkout } from '../workspace/worktree/checkout.ts';
import { cleanUpIdle } from '../workspace/worktree/clean-up.ts';
import { staysInside } from '../workspace/worktree/links.ts';
import { openWorktree } from '../workspace/worktree/open.ts';
import { diffstatOf, patchOf } from '../workspace/worktree/patch.ts';
import { letGo, writeRecord } from '../workspace/worktree/records.ts';
import type { Attempt, TurnSettings } from './context.ts';
import { outputEnding, runScript } from './script.ts';

const SETUP_MS = 30 * 60_000;

/** The worktree's counterpart of a folder of the user's checkout. Git holds no empty folder, so it may need making. */
function counterpart(folder: string, top: string, worktree: string): string {
  const wanted = join(worktree, relative(top, folder));
  if (!staysInside(wanted, worktree)) {
    throw new Refusal(
      'setup',
      `In the job's branch, ${relative(top, folder)} is a link out of the worktree. Give another cwd.`,
    );
  }
  mkdirSync(wanted, { recursive: true });
  return realPathOrSame(wanted);
}

async function setUp(command: string, settings: TurnSettings, { reporter }: Attempt): Promise<void> {
  const run = await runScript({ name: 'setup', command, timeoutMs: SETUP_MS }, settings, reporter);
  if (!run) throw new Refusal('setup', 'The setup was stopped.');
  if (!run.failure) return;
  const fix = "Correct it, in the job's worktree.setup or the root's --setup, and submit the job again.";
  throw new Refusal('setup', `The worktree's setup ${quoted(command)} ${run.failure}. ${fix} ${outputEnding(run)}`);
}

export class JobWorktree {
  private constructor(
    private readonly attempt: Attempt,
    private readonly options: WorktreeOptions,
    private readonly repository: Repository,
    private readonly checkout: Checkout,
    private readonly settings: TurnSettings,
  ) {}

  /** `settings.folder` is in the user's checkout. Undefined for a job that wants no worktree. */
  static async open(attempt: Attempt, settings: TurnSettings): Promise<JobWorktree | undefined> {
    const { assignment, owner, warnings } = attempt;
    const options = worktreeOptions(assignment.payload.worktree);
    if (!options) return undefined;
    const { folder, environment, signal } = settings;
    const repository = await findRepository(folder, environment);
    const { top } = repository;
    const root = owner.defaultsFor(folder);
    // A root's defaults were written for the root, wherever below it the job works.
    const rootFolder = root && isInside(root.path, top) ? root.path : top;
    const setup = options.setup ?? root?.setup;
    if (!signal.aborted) await cleanUpIdle(owner.home, environment);
    const checkout = await openWorktree({
      home: owner.home,
      repository,
      jobId: assignment.jobId,
      branch: assignment.work.branch ?? options.branch ?? defaultBranch(assignment),
      isReturning: assignment.work.branch !== undefined,
      base: options.base,
      push: options.push,
      inputs: assignment.inputs,
      copying: {
        entries: [options.copy ?? root?.copy ?? []].flat(),
        folder: options.copy ? folder : rootFolder,
        allows: (path) => owner.roots.some((each) => isInside(path, each.path)) && !isPrivate(path, owner.home),
      },
      async setUp(path) {
        if (!setup) return;
        await setUp(
          setup,
          { ...settings, folder: counterpart(options.setup ? folder : rootFolder, top, path) },
          attempt,
        );
      },
      signal,
      warn: (warning) => warnings.push(warning),
    });
    attempt.reporter.record({ work: { branch: checkout.record.branch } });
    return new JobWorktree(attempt, options, repository, checkout, settings);
  }

  get branch(): string {
    return this.checkout.record.branch;
  }

  /** Where the job works. */
  folder(): string {
    return counterpart(this.settings.folder, this.repository.top, this.checkout.record.path);
  }

  async commit(): Promise<string> {
    const { checkout } = this;
    const { assignment, reporter } = this.attempt;
    const subject = assignment.title.replace(/\p{Cc}+/gu, ' ');
    try {
      const commit = await checkout.commit(`${subject}\n\nBifrost-Job: ${assignment.jobId}\n`);
      const diffstat = await diffstatOf(checkout, commit);
      reporter.record({ work: { commit, diffstat, pushed: false } });
      return commit;
    } catch (error) {
      const fix = 'Put that right, then commit it there by hand.';
      throw new Refusal(
        'setup',
        `The work in ${checkout.record.path} could not be committed: ${errorMessage(error)}\n${fix}`,
      );
    }
  }

  restore(commit: string): Promise<boolean> {
    return this.checkout.restore(commit);
  }

  /** Commits and pushes the work, lets go of the branch, and gives the patch. */
  async close(): Promise<string> {
    const { checkout, branch } = this;
    const { reporter, warnings } = this.attempt;
    const { signal } = this.settings;
    try {
      const commit = await this.commit();
      await checkout.detach(commit);
      writeRecord({ ...checkout.record, state: 'parked' });
      if (checkout.nested.length > 0) {
        warnings.push(
          `Not committed, being git repositories of their own: ${checkout.nested.join(', ')} in ${checkout.record.path}. To keep their files, delete their .git and resume the job.`,
        );
      }
      // A job that was stopped may belong to another runner by now.
      if (this.options.push && !signal.aborted) {
        const warning = await pushBranch(this.repository, branch, signal);
        if (warning) warnings.push(new Secrets(this.settings.environment).mask(warning));
        else reporter.record({ work: { pushed: true } });
      }
      const { patch, note } = await patchOf(checkout, commit);
      if (note) warnings.push(note);
      return patch;
    } finally {
      letGo(checkout.record.path);
    }
  }
}
