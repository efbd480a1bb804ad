// Keeps a change's branch and that of its pull request in step, where no job has.
import type { Sighting, WatchedChange } from '../../protocol/change-exchange.ts';
import { shortId } from '../../protocol/text.ts';
import { isBehind, push } from '../workspace/git/remote.ts';
import { isOutage, remoteFault } from '../workspace/git/remote-faults.ts';
import type { Repository } from '../workspace/git/repository.ts';
import { defuseCommits } from '../workspace/worktree/defusing.ts';
import { letGo, readRecord, tryToHold, worktreePath, writeRecord } from '../workspace/worktree/records.ts';
import { catchUp } from '../workspace/worktree/shared-branch.ts';

/** How long an outage is sat out before a person is told. */
const PATIENCE_MS = 15 * 60_000;

type Published = Pick<Sighting, 'pushed' | 'pushError'>;

export class Publisher {
  private readonly failingSince = new Map<string, number>();

  constructor(
    private readonly home: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Undefined if it should be tried again in a moment. */
  async publish(repository: Repository, change: WatchedChange): Promise<Published | undefined> {
    const path = worktreePath(this.home, repository.commonDir, change.branch);
    if (!(await tryToHold(repository.commonDir, path))) return undefined;
    const since = this.failingSince.get(change.id) ?? Date.now();
    this.failingSince.delete(change.id);
    try {
      return await this.bringInStep(repository, change);
    } catch (error) {
      if ((isOutage(error) || isBehind(error)) && Date.now() - since < PATIENCE_MS) {
        this.failingSince.set(change.id, since);
        return undefined;
      }
      return {
        pushError: `The branch ${change.branch} could not be pushed. ${await remoteFault(repository.git, error)}`,
      };
    } finally {
      letGo(path);
    }
  }

  /** For the commits of jobs that knew of no pull request, or could not ask the remote. */
  private async defuse({ git, commonDir }: Repository, branch: string): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const [record, tip] = [readRecord(worktreePath(this.home, commonDir, branch)), await git.commitOf(ref)];
    const made = record && tip && (await defuseCommits(git, record, tip, this.signal, () => {}));
    if (!made) return;
    await git.moveRef(ref, made.tip, tip);
    writeRecord({ ...record, ...made.record });
  }

  private async bringInStep(repository: Repository, { id, branch, commit }: WatchedChange): Promise<Published> {
    if (!(await catchUp(repository, branch, this.signal))) {
      return {
        pushError: `Somebody has pushed commits to ${branch} that cannot simply be merged with the agent's. Have it merge them: bifrost revise ${shortId(id)} "Merge what was pushed"`,
      };
    }
    await this.defuse(repository, branch);
    const tip = (await repository.git.commitOf(`refs/heads/${branch}`)) ?? commit;
    await push(repository, tip, branch, this.signal);
    return { pushed: { commit: tip } };
  }
}
