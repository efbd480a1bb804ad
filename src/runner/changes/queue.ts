// The merge queue: stack the changes on the target, check them together, and move the target over those that pass.
import type { Landing } from '../../protocol/change-exchange.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { errorMessage } from '../errors.ts';
import { GitError } from '../workspace/git/launch.ts';
import { type Mark, marks, setMark } from '../workspace/git/marks.ts';
import { named } from '../workspace/git/paths.ts';
import { pushBranch } from '../workspace/git/remote.ts';
import type { Repository } from '../workspace/git/repository.ts';
import type { Checkout } from '../workspace/worktree/checkout.ts';
import { type Head, headAt, newCommits } from './history.ts';
import type { Entry, LandingContext, LandingWorktree, Verdict } from './landing-worktree.ts';
import { addChange } from './methods.ts';
import { Blocked, type InTheWay, type LandingTarget } from './target.ts';

const MOST_RESTARTS = 10;

/** A change on top of those before it in its batch. */
interface Step extends Mark {
  entry: Entry;
}

/** How many steps of a batch pass together, and what the one after them breaks. */
interface Finding {
  passing: number;
  fault?: Verdict;
}

/** What holds for all the changes of one batch. */
interface Scene {
  checkout: Checkout;
  inTheWay: InTheWay;
  discarded: Landing['unlanded'];
}

export interface Queue extends LandingContext {
  repository: Repository;
  target: LandingTarget;
  worktree: LandingWorktree;
  entries: Entry[];
  /** Changes that are not asked to land. */
  unlanded: Landing['unlanded'];
  /** Each change is given one verdict. */
  decide(entries: Entry[], verdict: (entry: Entry) => Verdict): void;
}

export class MergeQueue {
  private waiting: Entry[];
  /** Their checks go on holding for the rest, so that how a batch was split changes nothing. */
  private readonly landed: Entry[] = [];

  constructor(private readonly queue: Queue) {
    this.waiting = queue.entries;
  }

  async run(): Promise<void> {
    const { target, repository } = this.queue;
    let [restarts, batchSize] = [0, Number.POSITIVE_INFINITY];
    while (this.waiting.length > 0) {
      const tip = await headAt(repository.git, await target.tip());
      await this.recogniseLanded(tip);
      const { steps, setAside } = await this.stack(tip, batchSize);
      const { passing, fault } = await this.search(tip.commit, steps);
      if (await this.advance(tip.commit, steps.slice(0, passing))) {
        const culprit = steps[passing]?.entry;
        if (fault && culprit) this.decide([culprit], () => fault);
        // Until nothing more lands, what a change was set aside for may yet go away.
        if (steps.length === 0) this.decide(this.waiting, (entry) => setAside.get(entry) ?? { result: 'deferred' });
        // If the target itself is broken, each change costs one check and not a search.
        batchSize = fault && passing === 0 ? 1 : Number.POSITIVE_INFINITY;
      } else if (++restarts < MOST_RESTARTS) this.note(`${target.name} has moved meanwhile. Starting again.`);
      else throw new Blocked(`${target.name} moved during each of ${restarts} tries. Land again when it is quieter.`);
    }
  }

  private note(text: string): void {
    this.queue.updater.output({ type: 'note', text });
  }

  private decide(entries: Entry[], verdict: (entry: Entry) => Verdict): void {
    this.waiting = this.waiting.filter((entry) => !entries.includes(entry));
    this.queue.decide(entries, verdict);
  }

  /** A person has merged them, or this landing did before it was cut short. */
  private async recogniseLanded(tip: Head): Promise<void> {
    const { repository, target } = this.queue;
    const found: Entry[] = [];
    for (const entry of this.waiting)
      if ((await newCommits(repository.git, entry.commit, tip)).length === 0) found.push(entry);
    await this.conclude(found, ({ id, commit, checks }) => {
      const mark = tip.landed.find((each) => each.changeId === id && each.commit === commit);
      const byHand = { landedCommit: tip.commit, verified: false, message: `${target.name} had it already.` };
      return mark ? { landedCommit: mark.landedCommit, verified: checks.length > 0 } : byHand;
    });
  }

  private async stack(tip: Head, batchSize: number) {
    const { repository, worktree, target, signal } = this.queue;
    const steps: Step[] = [];
    const setAside = new Map<Entry, Verdict>();
    if (this.waiting.length === 0) return { steps, setAside };
    const inTheWay = await target.lookAtCheckout();
    const discarded = (await marks(repository.git, 'discarded')).map(({ changeId, commit }) => ({
      id: changeId,
      commit,
    }));
    const scene = { inTheWay, discarded, checkout: await worktree.checkOut(tip.commit) };
    for (const entry of this.waiting) {
      if (steps.length === batchSize) break;
      signal.throwIfAborted();
      const head = { commit: steps.at(-1)?.landedCommit ?? tip.commit, landed: [...tip.landed, ...steps] };
      const added = await this.add(scene, head, entry).catch((error): Verdict => {
        if (!(error instanceof GitError)) throw error;
        return {
          result: 'blocked',
          message: `Git cannot merge ${entry.branch} into ${target.name}: ${errorMessage(error)}`,
        };
      });
      if (typeof added !== 'string') setAside.set(entry, added);
      else steps.push({ entry, changeId: entry.id, branch: entry.branch, commit: entry.commit, landedCommit: added });
    }
    return { steps, setAside };
  }

  /** Gives the commit that has the change on top of `head`, or why there is none. */
  private async add({ checkout, inTheWay, discarded }: Scene, head: Head, entry: Entry): Promise<string | Verdict> {
    const { repository, entries, unlanded } = this.queue;
    const commits = await newCommits(repository.git, entry.commit, head);
    const holds = ({ id, commit }: { id: string; commit: string }) =>
      id !== entry.id && commits.some((each) => each.id === commit);
    const isIn = (other: Entry) =>
      this.landed.includes(other) || head.landed.some(({ changeId }) => changeId === other.id);
    const isBeneath = (other: Entry) =>
      entry.parents.some(({ id }) => id === other.id) || (holds(other) && other.commit !== entry.commit);
    if (entries.some((other) => isBeneath(other) && !isIn(other))) return { result: 'deferred' };
    const other = [...discarded, ...unlanded].find(holds);
    if (other) {
      const fix = `${discarded.includes(other) ? 'Restore and land' : 'Land'} that one too, or take its commits off ${entry.branch}.`;
      return {
        result: 'blocked',
        message: `It holds the work of the change ${shortId(other.id)}, which has not landed. ${fix}`,
      };
    }
    const added = await addChange(checkout, head, entry, commits);
    if (typeof added !== 'string') return { result: 'conflict', message: `These files conflict: ${named(added)}` };
    const obstacle = await inTheWay(head.commit, added);
    return obstacle ? { result: 'blocked', message: obstacle } : added;
  }

  /** A check that only the culprit brings may have been broken by a change before it, if it passes on the bare tip. */
  private async search(tip: string, steps: Step[], alsoFor: Entry[] = []): Promise<Finding> {
    const held = [...this.landed, ...alsoFor];
    const found = await this.bisect(steps, held);
    const [before, culprit] = [steps.slice(0, found.passing), steps[found.passing]?.entry];
    const command = found.fault?.check?.command;
    const hasPassedIt = [...held, ...before.map(({ entry }) => entry)].some(({ checks }) =>
      checks.some((check) => check.command === command),
    );
    if (!culprit || !command || before.length === 0 || hasPassedIt) return found;
    this.note(`Checking whether ${this.queue.target.name} alone passes the check of ${shortId(culprit.id)}.`);
    if (await this.queue.worktree.faultOf(tip, [culprit])) return found;
    const earlier = await this.search(tip, before, [...alsoFor, culprit]);
    return earlier.fault ? earlier : found;
  }

  /** Each part is held to its own checks and to those of `held`. */
  private async bisect(steps: Step[], held: Entry[]): Promise<Finding> {
    let [passing, failing] = [0, steps.length + 1];
    let fault: Verdict | undefined;
    for (let count = steps.length; passing + 1 < failing; count = (passing + failing) >> 1) {
      const { landedCommit } = steps[count - 1] as Step;
      const batch = steps.slice(0, count).map(({ entry }) => entry);
      this.note(
        `Checking ${counted(count, 'change')} on ${this.queue.target.name}: ${batch.map(({ id }) => shortId(id)).join(', ')}.`,
      );
      const found = await this.queue.worktree.faultOf(landedCommit, [...held, ...batch]);
      if (found) [failing, fault] = [count, found];
      else passing = count;
    }
    return { passing, fault };
  }

  /** False if the target is no longer at `tip`, so that nothing found out about it holds. */
  private async advance(tip: string, steps: Step[]): Promise<boolean> {
    const { repository, target, signal } = this.queue;
    const last = steps.at(-1);
    if ((await target.tip()) !== tip) return false;
    if (!last) return true;
    // The marks are how a later attempt knows a squashed or rebased change, should this one die once the target moves.
    for (const step of steps) await setMark(repository.git, 'landed', step);
    signal.throwIfAborted();
    if (!(await target.move(tip, last.landedCommit))) return false;
    await this.conclude(
      steps.map(({ entry }) => entry),
      (entry) => ({
        landedCommit: steps.find((step) => step.entry === entry)?.landedCommit,
        verified: entry.checks.length > 0,
      }),
    );
    return true;
  }

  private async conclude(entries: Entry[], details: (entry: Entry) => Partial<Verdict>): Promise<void> {
    const { repository, target, signal } = this.queue;
    const notPushed =
      !repository.isClone && entries.some(({ push }) => push)
        ? await pushBranch(repository, target.name, signal)
        : undefined;
    this.landed.push(...entries);
    this.decide(entries, (entry) => ({
      result: 'landed',
      ...details(entry),
      ...(notPushed && { message: notPushed }),
    }));
  }
}
