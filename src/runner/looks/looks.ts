import { LOOK_PATH, type Look, type LookAnswer, type Seen } from '../../protocol/look.ts';
import { cutEnd } from '../../protocol/text.ts';
import type { PlaneClock } from '../clock.ts';
import { errorMessage } from '../errors.ts';
import type { PlaneAddress } from '../link/address.ts';
import type { Owner } from '../owner/owner.ts';
import { patchSoFar } from './patch-so-far.ts';

const LOOK_MS = 30_000;

/** Answers the plane's looks at jobs. An answer is a request of its own, so that no exchange waits for a patch. */
export class Looks {
  readonly #underWay = new Set<string>();

  constructor(
    private readonly address: PlaneAddress,
    private readonly owner: Owner,
    private readonly clock: PlaneClock,
  ) {}

  ordered(looks: Look[] = []): void {
    // Whoever asked is told by the plane if no answer comes.
    for (const look of looks) if (!this.#underWay.has(look.jobId)) this.#answer(look).catch(() => {});
  }

  async #answer(look: Look): Promise<void> {
    const { url, headers, fetch } = this.address;
    const { jobId } = look;
    const startedAt = look.startedAt + Date.now() - this.clock.now();
    this.#underWay.add(jobId);
    const seen: Seen = await patchSoFar({ ...look, startedAt }, this.owner, AbortSignal.timeout(LOOK_MS)).then(
      (patch) => ({ patch }),
      (error) => ({ problem: cutEnd(errorMessage(error), 1000) }),
    );
    this.#underWay.delete(jobId);
    const response = await fetch(url + LOOK_PATH, {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify({ runner: this.owner.settings.name, jobId, seen } satisfies LookAnswer),
      redirect: 'manual',
      signal: AbortSignal.timeout(LOOK_MS),
    });
    await response.text();
  }
}
