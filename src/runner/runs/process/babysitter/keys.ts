// Gives keys to steps that have none, such that a replay gives each the key that it had.
import { createHash } from 'node:crypto';
import { RUN_LIMITS } from '../../../../protocol/runs/limits.ts';
import type { KeylessStep } from '../messages.ts';

/** For a process that never falls quiet, as one that has an interval running. */
const PATIENCE_MS = 10_000;

interface Call {
  name: string;
  fingerprint: string;
  give(step: KeylessStep): void;
}

const digest = (value: unknown) =>
  createHash('sha256')
    .update(JSON.stringify(value) ?? '')
    .digest('hex')
    .slice(0, 12);

const nameOf = (key: string) => key.replace(/#\d+$/, '');

/** Equal arguments count for more than an equal branch. */
function likeness(one: string, other: string): number {
  const [a, b] = [one.split('.'), other.split('.')];
  return 2 * Number(a[0] === b[0]) + Number(a[1] === b[1]);
}

/**
 * A key is the task's name, numbered from its second use: `review`, `review#2`. Counting alone would not do, since
 * branches that read files or wait for timers reach their steps in another order each time. So a call takes the
 * journal's step with the same name, arguments and branch. If there is none, but steps of that name are unclaimed, it
 * is either one of them with other arguments, as when those hold the time, or new. It waits until the other branches
 * have claimed theirs, which tells.
 */
export class Keys {
  /** By name, and in the journal's order. */
  readonly #unclaimed: Map<string, (KeylessStep & { place: number })[]> = new Map();
  readonly #uses = new Map<string, number>();
  #undecided: Call[] = [];
  #timer?: NodeJS.Timeout;

  constructor(recorded: KeylessStep[]) {
    for (const [place, step] of recorded.entries()) {
      const name = nameOf(step.key);
      if (!this.#unclaimed.has(name)) this.#unclaimed.set(name, []);
      this.#unclaimed.get(name)?.push({ ...step, place });
      this.#uses.set(name, Math.max(this.#uses.get(name) ?? 1, Number(step.key.slice(name.length + 1))));
    }
  }

  next(wanted: string, args: unknown, branch: string): Promise<KeylessStep> {
    const name = wanted
      .slice(0, RUN_LIMITS.keyChars - 10)
      .replace(/[\p{C}#]/gu, '-')
      .trim();
    return new Promise((give) => {
      const call = { name, fingerprint: `${digest(args)}.${digest(branch)}`, give };
      const same = this.#unclaimed.get(name)?.findIndex(({ fingerprint }) => fingerprint === call.fingerprint) ?? -1;
      if (same >= 0) this.#claim(call, same);
      else if (this.#unclaimed.get(name)?.length) this.#undecided.push(call);
      else this.#giveNew(call);
      this.#timer ??= setInterval(() => this.settle(), PATIENCE_MS).unref();
      this.#timer.refresh();
    });
  }

  /** For when the process has nothing else to do. Decides one call, and says whether there was one. */
  settle(): boolean {
    const choices = this.#undecided.flatMap((call) =>
      (this.#unclaimed.get(call.name) ?? [])
        .slice(0, 1)
        .map(({ place, fingerprint }) => ({ call, place, likeness: likeness(fingerprint, call.fingerprint) })),
    );
    const [best] = choices.sort((a, b) => a.place - b.place || b.likeness - a.likeness);
    if (!best) return false;
    this.#undecided = this.#undecided.filter((call) => call !== best.call);
    this.#claim(best.call, 0);
    // Keeps the event loop alive, so that the process can fall quiet again.
    setImmediate(() => {});
    return true;
  }

  #claim(call: Call, index: number): void {
    const left = this.#unclaimed.get(call.name) ?? [];
    for (const { key } of left.splice(index, 1)) call.give({ key, fingerprint: call.fingerprint });
    if (left.length > 0) return;
    for (const other of this.#undecided) if (other.name === call.name) this.#giveNew(other);
    this.#undecided = this.#undecided.filter(({ name }) => name !== call.name);
  }

  #giveNew({ name, fingerprint, give }: Call): void {
    const use = (this.#uses.get(name) ?? 0) + 1;
    this.#uses.set(name, use);
    give({ key: use === 1 ? name : `${name}#${use}`, fingerprint });
  }
}
