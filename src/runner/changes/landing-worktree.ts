// A landing's own worktree, where changes are merged and the result is checked. It is made afresh for each use, so
// nothing that an earlier check built can make a later one pass.
import type { Check, LandingEntry } from '../../protocol/change-exchange.ts';
import { quoted } from '../../protocol/fields.ts';
import type { LandingResult } from '../../protocol/work.ts';
import type { Attempt, TurnSettings } from '../attempt/context.ts';
import { counterpart, inLineForCheck, preparationOf, SetupFailure } from '../attempt/project.ts';
import { outputEnding, runScript } from '../attempt/script.ts';
import { Refusal } from '../refusal.ts';
import type { Repository } from '../workspace/git/repository.ts';
import type { Checkout } from '../workspace/worktree/checkout.ts';
import { removeWorktree } from '../workspace/worktree/clean-up.ts';
import { createWorktree, prepare } from '../workspace/worktree/create.ts';
import { inspect } from '../workspace/worktree/inspection.ts';
import { hold, letGo, readRecord, worktreePath } from '../workspace/worktree/records.ts';

export type Verdict = Omit<LandingResult, 'changeId'>;

/** A change that waits to land, with the settings for commands in its folder. */
export interface Entry extends LandingEntry {
  settings: TurnSettings;
}

export interface LandingContext extends Pick<Attempt, 'owner' | 'updater'> {
  jobId: string;
  signal: AbortSignal;
  warn(warning: string): void;
}

/** Changes that are prepared alike share one worktree, and each of their distinct checks runs once. */
function recipesOf(entries: Entry[]): { entry: Entry; checks: Check[] }[] {
  const recipes = new Map<string, { entry: Entry; checks: Check[] }>();
  for (const entry of entries.filter(({ checks, setup }) => checks.length > 0 || setup)) {
    const key = JSON.stringify([entry.settings.folder, entry.setup, entry.copy]);
    const all = [...(recipes.get(key)?.checks ?? []), ...entry.checks];
    // Of one command's time limits, the longest holds.
    const checks = [...new Set(all.map(({ command }) => command))].map((command) => ({
      command,
      timeoutSeconds: Math.max(...all.flatMap((check) => (check.command === command ? check.timeoutSeconds : []))),
    }));
    recipes.set(key, { entry, checks });
  }
  return [...recipes.values()];
}

export class LandingWorktree {
  /** No branch can have this name, so no job's worktree has its path. */
  private readonly name: string;
  private readonly path: string;

  constructor(
    private readonly repository: Repository,
    target: string,
    private readonly context: LandingContext,
  ) {
    this.name = `landing:${target}`;
    this.path = worktreePath(context.owner.home, repository.commonDir, this.name);
  }

  /** One landing at a time for a repository and target, also among the runners that share a home. */
  async whileHeld(work: () => Promise<void>): Promise<void> {
    const { signal, updater } = this.context;
    const onWait = () => updater.output({ type: 'note', text: 'Waiting for an earlier landing to end.' });
    await hold(this.repository.commonDir, this.path, signal, onWait);
    try {
      await work();
    } finally {
      const record = readRecord(this.path);
      await (record ? removeWorktree(record) : Promise.resolve()).finally(() => letGo(this.path));
    }
  }

  async checkOut(commit: string): Promise<Checkout> {
    const { jobId, warn, signal } = this.context;
    const place = { path: this.path, branch: this.name, base: commit, jobId };
    const checkout = await createWorktree(place, { repository: this.repository, warn });
    await checkout.git.run(['read-tree', '--reset', '-u', commit], { signal });
    return checkout;
  }

  /** Undefined if the commit passes the setups and checks of all these changes. */
  async faultOf(commit: string, entries: Entry[]): Promise<Verdict | undefined> {
    try {
      for (const { entry, checks } of recipesOf(entries)) {
        const fault = await this.runChecks(await this.checkOut(commit), entry, checks);
        if (fault) return fault;
      }
      return undefined;
    } catch (error) {
      this.context.signal.throwIfAborted();
      if (!(error instanceof Refusal)) throw error;
      return { result: error instanceof SetupFailure ? 'verify' : 'blocked', message: error.message };
    }
  }

  private async runChecks(checkout: Checkout, entry: Entry, checks: Check[]): Promise<Verdict | undefined> {
    const { repository, context } = this;
    await prepare(checkout, preparationOf(repository, entry, entry.settings, context));
    const settings = { ...entry.settings, folder: counterpart(entry.settings.folder, repository.top, this.path) };
    const prepared = checks.length > 1 ? await inspect(checkout) : undefined;
    for (const check of checks) {
      const script = { name: 'verify', command: check.command, timeoutMs: check.timeoutSeconds * 1000 } as const;
      const result = await inLineForCheck(repository, context, context.signal, () =>
        runScript(script, settings, context.updater),
      );
      if (!result) throw new Error('The check was stopped.');
      if (result.failure) {
        const what = `The verification ${quoted(check.command)} ${result.failure}.`;
        return { result: 'verify', check, message: `${what} ${outputEnding({ output: result.output.slice(-3000) })}` };
      }
      // The next check must not pass by what this one wrote.
      if (prepared) await checkout.resetFiles(prepared.tree, prepared.leftOut);
    }
    return undefined;
  }
}
