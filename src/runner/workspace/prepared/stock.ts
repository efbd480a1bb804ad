// Prepares ahead what the next job's worktree will need, within a bound on the disk.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage } from '../../errors.ts';
import { freeBytes, removeAll } from '../../files.ts';
import type { Log } from '../../log.ts';
import { startOf } from '../../process/process-table.ts';
import { preparedFolder } from '../roots.ts';
import {
  type About,
  aboutFile,
  allItems,
  claim,
  claimedPath,
  filesIn,
  type Item,
  removeItem,
  removeItems,
} from './items.ts';
import { copyTree, moveTree, type Tools } from './transfer.ts';
import { scan, type Tree, unsettledMs } from './tree.ts';

/** A setup also depends on what nobody can name, such as the system's libraries. So its result does not last for ever. */
const KEEP_MS = 3 * 24 * 3600 * 1000;
const KEEP_FREE_BYTES = 2 ** 30;
/** The job that has just got its worktree should not share the disk with a spare before its agent has started. */
const HEAD_START_MS = 250;
const WAIT_POLL_MS = 20;

type Wanted = Pick<About, 'role' | 'source' | 'setup' | 'version' | 'paths'>;

export class Stock {
  /** The spares that are being made, by their version. */
  private readonly underWay = new Map<string, Promise<void>>();
  private readonly closing = new AbortController();
  private knownBoot?: string;

  constructor(
    private readonly home: string,
    private readonly mostBytes: number,
    private readonly log: Log,
  ) {}

  get isOn(): boolean {
    return this.mostBytes > 0;
  }

  find(role: About['role'], version: string): Item | undefined {
    const isIt = (item: Item) => item.isReady && item.role === role && item.version === version;
    return allItems(this.home).find((item) => isIt(item) && !this.isSpent(item));
  }

  /** Waits for a spare that is being made, which is sooner done than a copy that begins now. */
  async awaitSpare(version: string, signal: AbortSignal): Promise<Item | undefined> {
    const making = this.underWay.get(version);
    while (making && this.underWay.get(version) === making) await sleep(WAIT_POLL_MS, undefined, { signal });
    return this.find('spare', version);
  }

  /** Moves the spare's files to `target`. False if another job has got it. */
  async take(spare: Item, target: string): Promise<boolean> {
    const own = claim(spare.path);
    if (!own) return false;
    try {
      moveTree(filesIn(own), target);
      return true;
    } finally {
      await removeAll(own);
    }
  }

  /** Stores a copy of what was scanned at `from`, in place of earlier versions. Undefined if there is no room for it. */
  async add(wanted: Wanted, tree: Tree, from: string, tools: Tools, lanes?: number): Promise<Item | undefined> {
    const store = preparedFolder(this.home);
    mkdirSync(store, { recursive: true, mode: 0o700 });
    const isAlike = ({ source, setup }: Item) => source === wanted.source && !setup === !wanted.setup;
    // A job is waiting for an original, and removing takes seconds. So that is left to the spare which follows.
    if (wanted.role === 'spare' || tree.bytes > this.roomBytes()) {
      await this.prune((item) => isAlike(item) && item.version !== wanted.version);
    }
    if (!(await this.makeRoom(tree.bytes, wanted.version))) return undefined;
    const about: About = { ...wanted, bytes: tree.bytes, madeAt: new Date().toISOString(), boot: this.boot };
    const [draft, path] = [claimedPath(store), join(store, randomUUID())];
    try {
      mkdirSync(draft);
      writeFileSync(aboutFile(draft), JSON.stringify(about));
      // Another job may have taken the same room meanwhile.
      if (this.usedBytes() > this.mostBytes) return undefined;
      await copyTree(tree, from, filesIn(draft), tools, lanes);
      // An original that is removed while it is read gives an incomplete copy, and not always an error.
      if (!existsSync(from)) return undefined;
      const existing = this.find(wanted.role, wanted.version);
      if (existing) return existing;
      renameSync(draft, path);
      return { ...about, path, isReady: true };
    } finally {
      await removeAll(draft);
    }
  }

  /** Begins a spare of `from`, unless there is one. `scanned` is what its version was taken of, if it can change. */
  prepareSpare(wanted: Omit<Wanted, 'role'>, from: string, stateFolder: string, scanned?: Tree): void {
    const { version, source } = wanted;
    const { signal } = this.closing;
    if (!this.isOn || signal.aborted || this.underWay.has(version) || this.find('spare', version)) return;
    const make = async () => {
      await sleep(Math.max(HEAD_START_MS, scanned ? unsettledMs(scanned) : 0), undefined, { signal });
      const tree = scanned ?? (await scan(from));
      if (tree) await this.add({ ...wanted, role: 'spare' }, tree, from, { stateFolder, signal });
    };
    const making = make()
      // The next job then copies for itself.
      .catch((error) => signal.aborted || this.log.warn(`Cannot prepare a copy for ${source}: ${errorMessage(error)}`))
      .then(() => void this.underWay.delete(version));
    this.underWay.set(version, making);
  }

  async prune(isUnwanted = (_item: Item) => false): Promise<void> {
    await removeItems(this.home, (item) => this.isSpent(item) || isUnwanted(item));
  }

  /** Gives up all that is prepared, for a job that needs the room. */
  async clear(): Promise<void> {
    await this.settled();
    await this.prune(() => true);
  }

  async settled(): Promise<void> {
    await Promise.all(this.underWay.values());
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.settled();
  }

  private get boot(): string {
    this.knownBoot ??= startOf(1) ?? '';
    return this.knownBoot;
  }

  private isSpent({ boot, madeAt, bytes }: Item): boolean {
    return boot !== this.boot || Date.parse(madeAt) < Date.now() - KEEP_MS || bytes > this.mostBytes;
  }

  private usedBytes(): number {
    return allItems(this.home).reduce((sum, { bytes }) => sum + bytes, 0);
  }

  private roomBytes(): number {
    return Math.min(this.mostBytes - this.usedBytes(), freeBytes(preparedFolder(this.home)) - KEEP_FREE_BYTES);
  }

  /** Removes the oldest items of other versions, but only if that is enough. */
  private async makeRoom(bytes: number, version: string): Promise<boolean> {
    let lacking = bytes - this.roomBytes();
    const leaving: Item[] = [];
    for (const item of allItems(this.home).filter((each) => each.isReady && each.version !== version)) {
      if (lacking <= 0) break;
      leaving.push(item);
      lacking -= item.bytes;
    }
    if (lacking > 0) return false;
    await Promise.all(leaving.map(removeItem));
    return true;
  }
}
