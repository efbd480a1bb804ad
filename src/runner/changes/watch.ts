// Keeps the plane's list of this runner's changes and the repositories in step, in both directions.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { ChangeList, ChangeStatement, Sighting, WatchedChange } from '../../protocol/change-exchange.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { cutMiddle, jsonBytes } from '../../protocol/text.ts';
import { originalFolder, repositoryAt } from '../attempt/project.ts';
import { errorMessage } from '../errors.ts';
import type { Owner } from '../owner/owner.ts';
import { type Repository, targetRef } from '../workspace/git/repository.ts';
import { Publisher } from './publish.ts';
import { settle } from './settle.ts';
import { type Sight, Survey } from './survey.ts';

const LOOK_EVERY_MS = 3000;
const NOTE_CHARS = 2000;

interface Watched {
  repository: Repository;
  changes: WatchedChange[];
  /** Its branches at the last look, and its config, which has the remote. While these stay, there is nothing to see. */
  seen?: string;
}

export class ChangeWatch {
  private revision: number | null = null;
  private readonly surveys = new Map<string, Survey>();
  private readonly sightings = new Map<string, Sighting>();
  private readonly problems = new Set<string>();
  private readonly closing = new AbortController();
  private readonly publisher: Publisher;
  private outdated = new AbortController();
  private looking = Promise.resolve();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly owner: Owner,
    private readonly stateFolder: string,
    private readonly onNews: () => void,
  ) {
    this.publisher = new Publisher(owner.home, this.closing.signal);
  }

  /** As many sightings as fit beside one whole patch. */
  statement(): ChangeStatement {
    let bytes = 0;
    const fits = (sighting: Sighting, index: number) => {
      bytes += jsonBytes(sighting);
      return index === 0 || bytes <= LIMITS.patchBytes;
    };
    return { revision: this.revision, sightings: [...this.sightings.values()].filter(fits) };
  }

  answered(told: ChangeStatement | undefined, list: ChangeList | undefined): void {
    for (const sighting of told?.sightings ?? [])
      if (this.sightings.get(sighting.id) === sighting) this.sightings.delete(sighting.id);
    if (list) this.take(list);
    else if (this.sightings.size > 0) this.onNews();
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.outdated.abort();
    clearTimeout(this.timer);
    await this.looking;
  }

  private take(list: ChangeList): void {
    this.outdated.abort();
    clearTimeout(this.timer);
    this.outdated = new AbortController();
    this.revision = list.revision;
    this.sightings.clear();
    if (list.changes.length > 0) this.keepLooking(list.changes, this.outdated.signal);
  }

  private keepLooking(changes: WatchedChange[], signal: AbortSignal, found?: Watched[]): void {
    const sight: Sight = ({ id, commit }, news) => {
      if (!signal.aborted) this.sightings.set(id, { ...this.sightings.get(id), id, knownCommit: commit, ...news });
    };
    this.looking = this.looking.then(async () => {
      if (signal.aborted) return;
      const watched = found ?? (await this.byRepository(changes));
      for (const each of watched)
        await this.look(each, sight, signal).catch((error) => signal.aborted || this.tell(error));
      if (signal.aborted) return;
      if (this.sightings.size > 0) this.onNews();
      // A folder that could not be found, as on a disk that was away, is looked up again.
      const isAll = watched.flatMap((each) => each.changes).length === changes.length;
      const again = () => this.keepLooking(changes, signal, isAll ? watched : undefined);
      this.timer = setTimeout(again, isAll ? LOOK_EVERY_MS : 5 * LOOK_EVERY_MS).unref();
    });
  }

  private tell(error: unknown): void {
    const problem = `Cannot look at the branch of a change: ${errorMessage(error)}`;
    if (!this.problems.has(problem)) this.owner.log.warn(problem);
    this.problems.add(problem);
  }

  private async byRepository(changes: WatchedChange[]): Promise<Watched[]> {
    const { owner, stateFolder } = this;
    const atFolder = new Map<string, Repository>();
    const watched = new Map<string, Watched>();
    for (const change of changes) {
      try {
        const folder = originalFolder(change, owner);
        const repository =
          atFolder.get(folder) ?? (await repositoryAt(folder, owner, { environment: owner.environment, stateFolder }));
        atFolder.set(folder, repository);
        watched.set(repository.top, { repository, changes: [...(watched.get(repository.top)?.changes ?? []), change] });
      } catch (error) {
        this.tell(error);
      }
    }
    return [...watched.values()];
  }

  private async look(watched: Watched, sight: Sight, signal: AbortSignal): Promise<void> {
    const { repository } = watched;
    const { home } = this.owner;
    for (const change of watched.changes.filter(({ isUnsettled }) => isUnsettled)) {
      signal.throwIfAborted();
      const done = await settle(repository, home, change, this.closing.signal).catch((error) => ({
        note: `Git failed on its branch: ${errorMessage(error)}`,
      }));
      if (!done) continue;
      const settled = change.state === 'landing' ? 'open' : change.state;
      sight(change, { ...done, settled, note: done.note && cutMiddle(done.note, NOTE_CHARS) });
      change.isUnsettled = false;
    }
    for (const change of watched.changes.filter(({ push, isBusy }) => push && !isBusy)) {
      signal.throwIfAborted();
      const done = await this.publisher.publish(repository, change);
      if (!done) continue;
      sight(change, { ...done, pushError: done.pushError && cutMiddle(done.pushError, NOTE_CHARS) });
      change.push = false;
    }
    const format = '--format=%(refname) %(objectname)';
    const branches = await repository.git.run(['for-each-ref', format, 'refs/heads/', targetRef(repository, '')]);
    const seen = `${statSync(join(repository.commonDir, 'config')).mtimeMs} ${branches}`;
    if (seen === watched.seen) return;
    const tips = new Map(branches.split('\n').map((line) => line.split(' ') as [string, string]));
    const survey = this.surveys.get(repository.top) ?? new Survey(repository, home);
    this.surveys.set(repository.top, survey);
    const open = watched.changes.filter(({ state }) => state === 'open' || state === 'landing');
    await survey.look(open, tips, sight, signal);
    watched.seen = seen;
  }
}
