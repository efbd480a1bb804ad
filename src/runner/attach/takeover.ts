// One attempt's part in `bifrost attach`: it waits while a person has the job, and then takes up what they have left.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Attempt, TurnSettings } from '../attempt/context.ts';
import { endTree } from '../process/tree.ts';
import { Claim } from './claims.ts';
import { entranceTo } from './entrance.ts';

const POLL_MS = 250;

const AFTER_A_PERSON =
  'You were paused, and a person has worked in your place. Check what they have said and changed, and keep it. Then go on with whatever remains of the task.';

export class Takeover {
  /** Only an attempt that is at work has to be stopped for a person. */
  phase: 'starting' | 'waiting' | 'working' = 'starting';

  constructor(
    private readonly folder: string,
    private readonly jobId: string,
    /** The runner is shutting down. */
    private readonly closing: AbortSignal,
  ) {}

  /** Somebody is at work in the job's folder, which must be left as it is. */
  get isOccupied(): boolean {
    return this.#claims().some((claim) => claim.stage === 'holds' && claim.isLive);
  }

  /** Resolves once the job is its runner's again. Gives the reason if the attempt is to be handed back. */
  async pass(attempt: Attempt, settings: TurnSettings): Promise<string | undefined> {
    const offered = new Set<string>();
    let hasWaited = false;
    let hasFinished = false;
    for (let claims = this.#claims(); claims.length > 0; claims = this.#claims()) {
      const live = claims.filter(({ isLive }) => isLive);
      for (const claim of claims.filter((each) => !live.includes(each)))
        hasFinished = await this.#takeUp(claim, attempt);
      if (live.length === 0) continue;
      // A cancel does not end a person's session. What they leave is still committed.
      const isStopped = settings.signal.aborted && !live.some(({ stage }) => stage === 'holds');
      if (this.closing.aborted || isStopped) return String(settings.signal.reason);
      [this.phase, hasWaited] = ['waiting', true];
      for (const claim of live.filter(({ stage, holder }) => stage === 'asks' && !offered.has(holder))) {
        offered.add(claim.holder);
        claim.offer(entranceTo(attempt, settings));
        attempt.updater.output({ type: 'note', text: `${claim.by} has attached, and the agent is paused.` });
      }
      await sleep(POLL_MS);
    }
    this.phase = 'working';
    if (settings.signal.aborted) return String(settings.signal.reason);
    // The agent takes its turn like any other job's: for a slot, a limit or a paused queue.
    return (hasWaited || attempt.assignment.isForAttach) && !hasFinished ? 'Nobody is attached any more.' : undefined;
  }

  /** Says whether its holder has finished the work. */
  async #takeUp(claim: Claim, { progress, updater }: Attempt): Promise<boolean> {
    const { stage, by, holder } = claim;
    // It may have moved on just before its process ended.
    if (!this.#claims().some((now) => now.holder === holder && now.stage === stage)) return false;
    // The CLI may outlive a `bifrost attach` that was killed, and two must not write to one session.
    if (stage === 'holds') await endTree({ id: holder });
    if (stage === 'finished') progress.save({ stage: 'verify' });
    else if (stage !== 'asks') progress.addToNextTurn(AFTER_A_PERSON);
    const ending = {
      asks: undefined,
      holds: 'has lost the terminal',
      left: 'has left',
      finished: 'has finished the work',
    };
    if (ending[stage]) updater.output({ type: 'note', text: `${by} ${ending[stage]}.` });
    claim.remove();
    return stage === 'finished';
  }

  #claims(): Claim[] {
    return Claim.allIn(this.folder).filter(({ jobId }) => jobId === this.jobId);
  }
}
