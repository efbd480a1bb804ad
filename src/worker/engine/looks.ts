import type { Look, LookAnswer, Seen } from '../../protocol/look.ts';

/** Longer than a runner's polling interval, and shorter than a client's patience. */
const LOOK_WAIT_MS = 7000;

/** The looks that runners have yet to answer. They last no longer than the requests that wait for them. */
export class Looks {
  readonly #open = new Map<string, { runner: string; look: Look } & PromiseWithResolvers<Seen | undefined>>();

  /** Undefined if no answer came in time. All who ask about a job meanwhile share one answer. */
  async await(runner: string, look: Look): Promise<Seen | undefined> {
    const shared = this.#open.get(look.jobId);
    if (shared) return shared.promise;
    const open = { runner, look, ...Promise.withResolvers<Seen | undefined>() };
    this.#open.set(look.jobId, open);
    const timer = setTimeout(() => open.resolve(undefined), LOOK_WAIT_MS);
    const seen = await open.promise;
    clearTimeout(timer);
    this.#open.delete(look.jobId);
    return seen;
  }

  /** For a runner that polls, and so was pushed nothing. */
  askedOf(runner: string): Look[] | undefined {
    const looks = [...this.#open.values()].flatMap((open) => (open.runner === runner ? open.look : []));
    return looks.length > 0 ? looks : undefined;
  }

  answer({ runner, jobId, seen }: LookAnswer): void {
    const open = this.#open.get(jobId);
    if (open?.runner === runner) open.resolve(seen);
  }
}
