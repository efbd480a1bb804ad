// A job's questions, one at a time: granted, refused, or put to a person, for whom the job waits and at last parks.
import { LIMITS } from '../../protocol/limits.ts';
import { type Answer, type AskedQuestion, TALK_LIMITS } from '../../protocol/talk.ts';
import { cutMiddle } from '../../protocol/text.ts';
import type { Secrets } from '../agents/secrets.ts';
import { type Decision, NOBODY_TO_ASK, type PermissionRequest, type Request } from '../agents/talk.ts';
import type { Attempt, TurnSettings } from '../attempt/context.ts';
import { letsJobsRunCode } from '../settings.ts';
import { isAllowedBy, keepGrant, useGrant } from './grants.ts';
import type { Guard } from './guard.ts';
import { questionFor } from './question-text.ts';
import { answerNote, questionNote, reply } from './wording.ts';

const GRANTED: Decision = { allow: true, text: '' };
const NOT_GRANTED: Decision = { allow: false, text: 'This job is not permitted to do that.', isUnasked: true };
const WITHDRAWN: Decision = { allow: false, text: 'The request was withdrawn.' };
const TOO_LONG = `It has more than ${TALK_LIMITS.questionChars} characters, too many to show to a person. Do it in smaller steps.`;

const forbidden = (text: string): Decision => ({ allow: false, text, isUnasked: true, isForbidden: true });

export class Questions {
  /** An answer that no agent is waiting for. It goes into the next prompt, and the plane keeps it until that is taken. */
  untold?: Answer;
  /** The job is being stopped, or parked. A question that is open then stays so. */
  readonly stopped: AbortSignal;
  readonly #parker = new AbortController();
  /** The answer that a prompt has told, in case the agent asks the same again. */
  #told?: Answer;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly attempt: Attempt,
    private readonly settings: TurnSettings,
    private readonly guard: Guard,
    private readonly secrets: Secrets,
  ) {
    this.untold = attempt.assignment.talk?.answer;
    this.stopped = AbortSignal.any([settings.signal, this.#parker.signal]);
  }

  get isParked(): boolean {
    return this.#parker.signal.aborted;
  }

  /** Never resolves once the job is being stopped. */
  async decide(request: Request, withdrawn: AbortSignal): Promise<Decision> {
    const deciding = this.#queue.then(() => this.#decide(request, AbortSignal.any([withdrawn, this.stopped])));
    this.#queue = deciding;
    const decision = await deciding;
    return this.stopped.aborted ? new Promise(() => {}) : decision;
  }

  async settled(): Promise<void> {
    await this.#queue;
  }

  /** Asks between two turns. Resolves once there is an answer to tell, or the job is being stopped. */
  async askAfterTurn(text: string): Promise<void> {
    const question = questionFor({ kind: 'question', text, options: [] }, this.settings.folder, this.secrets);
    this.untold = await this.#answerTo(question, this.stopped);
  }

  /** The session has the prompt that holds `untold`. */
  told(): void {
    const answer = this.untold;
    if (!answer) return;
    this.untold = undefined;
    if (answer.allow && answer.question.kind === 'permission') keepGrant(this.attempt.progress, answer);
    else this.#told = answer;
    this.#take(answer);
  }

  async #decide(request: Request, over: AbortSignal): Promise<Decision> {
    if (over.aborted) return WITHDRAWN;
    const { assignment, progress, updater } = this.attempt;
    const question = questionFor(request, this.settings.folder, this.secrets);
    const ruling = request.kind === 'permission' ? this.#ruling(request, question) : undefined;
    if (ruling) return ruling;
    if (!assignment.payload.ask) return request.kind === 'permission' ? NOT_GRANTED : NOBODY_TO_ASK;
    const told = this.#told;
    if (told && told.question.text === question.text && told.question.key === question.key) {
      this.#told = undefined;
      return { allow: told.allow, text: reply(told) };
    }
    const answer = await this.#answerTo(question, over);
    if (!answer) {
      if (!this.stopped.aborted) updater.record({ question: null });
      return WITHDRAWN;
    }
    if (answer.allow && answer.scope === 'job') keepGrant(progress, answer);
    this.#take(answer);
    return { allow: answer.allow, text: reply(answer) };
  }

  /** What needs no person. The owner's limits come before any grant, since they may have narrowed since. */
  #ruling(request: PermissionRequest, { key, text }: AskedQuestion): Decision | undefined {
    const { assignment, owner, progress } = this.attempt;
    const isBeyondReading = this.settings.permissions === 'read' && request.call.effect !== 'read';
    if (!letsJobsRunCode(owner.settings) || isBeyondReading) return NOT_GRANTED;
    if (text.length > TALK_LIMITS.questionChars) return assignment.payload.ask ? forbidden(TOO_LONG) : NOT_GRANTED;
    const objection = this.guard.objectionTo(request);
    if (objection) return forbidden(objection);
    return isAllowedBy(assignment.payload.allow ?? [], request.call) || useGrant(progress, key) ? GRANTED : undefined;
  }

  async #answerTo(question: AskedQuestion, signal: AbortSignal): Promise<Answer | undefined> {
    const { mailbox, owner, updater } = this.attempt;
    if (signal.aborted) return undefined;
    this.#note(questionNote(question));
    updater.record({ question });
    const parking = setTimeout(() => this.#parker.abort(), owner.settings.parkSeconds * 1000);
    return mailbox.answerTo(question.id, signal).finally(() => clearTimeout(parking));
  }

  #take(answer: Answer): void {
    this.#note(answerNote(answer));
    this.attempt.updater.record({ question: null });
  }

  #note(text: string): void {
    this.attempt.updater.output({ type: 'note', text: cutMiddle(this.secrets.mask(text), LIMITS.chunkChars) });
  }
}
