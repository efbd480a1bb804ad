// Which branch of `ctx.parallel` the process is in.
import { AsyncLocalStorage } from 'node:async_hooks';

interface Branch {
  /** Such as `/2.0` for the first branch of the second fork. Empty outside any. */
  path: string;
  forks: number;
  logLines: number;
}

const branchAt = (path: string): Branch => ({ path, forks: 0, logLines: 0 });

const trunk = branchAt('');
const current = new AsyncLocalStorage<Branch>();

export const currentBranch = (): Branch => current.getStore() ?? trunk;

interface Options {
  maxConcurrency?: number;
}

/** Each of `work` is a function, or a promise that is under way. */
async function all(work: unknown, { maxConcurrency = Infinity }: Options = {}): Promise<unknown[]> {
  if (!Array.isArray(work)) throw new TypeError('ctx.parallel.all takes an array: [() => ctx.task(…), …]');
  const parent = currentBranch();
  const fork = `${parent.path}/${++parent.forks}`;
  const results: unknown[] = [];
  const waiting = work.entries();
  async function lane(): Promise<void> {
    for (const [place, each] of waiting) {
      results[place] = await (typeof each === 'function' ? current.run(branchAt(`${fork}.${place}`), each) : each);
    }
  }
  await Promise.all(Array.from({ length: Math.min(work.length, Math.max(1, maxConcurrency)) }, lane));
  return results;
}

const map = (items: unknown[], work: (item: unknown, place: number) => unknown, options?: Options) =>
  all(
    items.map((item, place) => () => work(item, place)),
    options,
  );

export const parallel = { all, map };
