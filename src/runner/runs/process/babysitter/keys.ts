// Gives keys to steps that have none, such that a replay gives each the key that it had.
import { createHash } from 'node:crypto';
import { RUN_LIMITS } from '../../../../protocol/runs/limits.ts';
import type { KeylessStep, RecordedStep } from '../messages.ts';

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
 * have claimed theirs, which tells. Meanwhile no branch gets a result that came after that step was asked for, so that
 * the calls come in their first order.
 */
export class Keys {
  /** By name, and in the journal's order. */
  readonly #unclaimed: Map<string, RecordedStep[]> = new Map();
  readonly #uses = new Map<string, number>();
  #undecided: Call[] = [];
  #timer?: NodeJS.Timeout;

  constructor(
    recorded: RecordedStep[],
    private readonly holdResultsAfter: (seq: number) => void,
  ) {
    for (const step of recorded) {
      const name = nameOf(step.key);
      if (!this.#unclaimed.has(name)) this.#unclaimed.set(name, []);
      this.#unclaimed.get(name)?.push(step);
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
      const same = this.#unclaimed.get(name)?.find(({ fingerprint }) => fingerprint === call.fingerprint);
      if (same) this.#claim(call, same);
      else if (this.#candidate(name)) this.#undecided.push(call);
      else this.#giveNew(call);
      this.#holdResults();
      this.#timer ??= setInterval(() => this.settle(), PATIENCE_MS).unref();
      this.#timer.refresh();
    });
  }

  /** For when the process has nothing else to do. Decides one call, and says whether there was one. */
  settle(): boolean {
    const best = this.#nextChoice();
    if (!best) return false;
    this.#undecided = this.#undecided.filter((call) => call !== best.call);
    this.#claim(best.call, best.step);
    this.#holdResults();
    // Keeps the event loop alive, so that the process can fall quiet again.
    setImmediate(() => {});
    return true;
  }

  /** The step that a call with other arguments can be. A rollback's result must not pass for that of the next task. */
  #candidate(name: string): RecordedStep | undefined {
    return this.#unclaimed.get(name)?.find(({ followedFailure }) => !followedFailure);
  }

  #nextChoice(): { call: Call; step: RecordedStep } | undefined {
    const choices = this.#undecided.flatMap((call) => {
      const step = this.#candidate(call.name);
      return step ? { call, step, likeness: likeness(step.fingerprint, call.fingerprint) } : [];
    });
    return choices.sort((a, b) => a.step.seq - b.step.seq || b.likeness - a.likeness)[0];
  }

  #holdResults(): void {
    this.holdResultsAfter(this.#nextChoice()?.step.seq ?? Infinity);
  }

  #claim(call: Call, step: RecordedStep): void {
    const left = this.#unclaimed.get(call.name) ?? [];
    left.splice(left.indexOf(step), 1);
    call.give({ key: step.key, fingerprint: call.fingerprint });
    if (this.#candidate(call.name)) return;
    for (const other of this.#undecided) if (other.name === call.name) this.#giveNew(other);
    this.#undecided = this.#undecided.filter(({ name }) => name !== call.name);
  }

  #giveNew({ name, fingerprint, give }: Call): void {
    const use = (this.#uses.get(name) ?? 0) + 1;
    this.#uses.set(name, use);
    give({ key: use === 1 ? name : `${name}#${use}`, fingerprint });
  }
}
