// Keeps runs' folders of files current. It outlasts a run's process, which is unloaded while a long task works.
import type { Client } from '../../client/client.ts';
import { isTransient } from '../../client/faults.ts';
import { isLive } from '../../protocol/runs/api.ts';
import type { RunOrder } from '../../protocol/runs/exchange.ts';
import { shortId } from '../../protocol/text.ts';
import { errorMessage } from '../errors.ts';
import type { Owner } from '../owner/owner.ts';
import { runsDirFault } from './places.ts';
import { RunFolder } from './run-folder.ts';

/** The plane stores a running job's output about this often. */
const LOOK_EVERY_MS = 15_000;

interface Kept {
  folder: RunFolder;
  last: Promise<void>;
  /** An update that has not begun, and so will see whatever has happened by now. */
  next?: Promise<void>;
  timer?: NodeJS.Timeout;
}

export class KeptFolders {
  readonly #kept = new Map<string, Kept>();
  #isClosed = false;

  constructor(
    private readonly client: Client,
    private readonly owner: Owner,
  ) {}

  /** Never rejects: a run goes on though its files cannot be written. */
  async update(order: Pick<RunOrder, 'runId' | 'runsDir'>): Promise<void> {
    const { runId, runsDir } = order;
    if (!runsDir || this.#isClosed || runsDirFault(order, this.owner)) return;
    const kept = this.#kept.get(runId) ?? {
      folder: new RunFolder(this.client.runs, runsDir, runId),
      last: Promise.resolve(),
    };
    this.#kept.set(runId, kept);
    kept.next ??= kept.last.then(async () => {
      kept.next = undefined;
      clearTimeout(kept.timer);
      const isMoving = await this.#write(runId, kept.folder);
      if (isMoving) kept.timer = setTimeout(() => this.update({ runId, runsDir }), LOOK_EVERY_MS).unref();
    });
    kept.last = kept.next;
    return kept.next;
  }

  close(): void {
    this.#isClosed = true;
  }

  /** Gives whether its files can fall behind with no event to say so. */
  async #write(runId: string, folder: RunFolder): Promise<boolean> {
    try {
      const { run, tasks } = await folder.update();
      const hasJobs = tasks.some(({ jobStatus }) => jobStatus !== undefined);
      if (!isLive(run.state) && !hasJobs && !this.#kept.get(runId)?.next) this.#kept.delete(runId);
      return hasJobs;
    } catch (error) {
      this.owner.log.warn(`The files of run ${shortId(runId)} in ${folder.path} are behind: ${errorMessage(error)}`);
      return isTransient(error);
    }
  }
}
