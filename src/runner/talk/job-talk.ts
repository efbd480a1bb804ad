// What passes between people and one attempt's agent: in its prompts, and in the middle of its turns.
import { agentTitle } from '../../protocol/backends.ts';
import { type Message, TALK_LIMITS } from '../../protocol/talk.ts';
import { adapterOf } from '../agents/adapters.ts';
import { Secrets } from '../agents/secrets.ts';
import type { TurnTalk } from '../agents/talk.ts';
import type { Attempt, TurnSettings } from '../attempt/context.ts';
import { paragraphs } from '../attempt/prompt.ts';
import { homeWithSession } from '../sandbox/home.ts';
import { letsJobsRunCode } from '../settings.ts';
import { isSimpleCommand } from './grants.ts';
import { Guard } from './guard.ts';
import { Messages } from './messages.ts';
import { Questions } from './questions.ts';
import { answerPrompt, messagePrompt } from './wording.ts';

/** The list of denied commands can wait for the next block of output, or for the outcome. */
const DENIED_WITHIN_MS = 15_000;

export class JobTalk {
  readonly messages: Messages;
  readonly questions: Questions;
  /** Those of the owner, and those of the job that its CLI can be told of. The rest are granted when it asks. */
  readonly allowedCommands: string[];
  readonly #guard: Guard;
  readonly #denied = new Set<string>();
  #inPrompt: Message[] = [];
  #isOutdated = false;

  constructor(
    private readonly attempt: Attempt,
    private readonly settings: TurnSettings,
  ) {
    const secrets = new Secrets(settings.environment);
    this.#guard = new Guard(attempt.owner, settings);
    this.messages = new Messages(attempt.mailbox, attempt.updater, secrets);
    this.questions = new Questions(attempt, settings, this.#guard, secrets);
    const { allow = [] } = attempt.assignment.payload;
    const plain = allow.filter((command) => isSimpleCommand(command) && !this.#guard.objectionToCommand(command));
    this.allowedCommands = [...settings.allowedCommands, ...plain];
  }

  /** Whether the agent must have another turn before the job may end. */
  get hasNews(): boolean {
    return this.messages.unheard.length > 0 || this.questions.untold !== undefined;
  }

  get hasMessageInPrompt(): boolean {
    return this.#inPrompt.length > 0;
  }

  /** For the next prompt. It counts as told at `promptTaken`. */
  news(sessionId: string | null): string {
    const record = () => (sessionId ? this.#recordOf(sessionId) : '');
    this.#inPrompt = this.messages.lackedBy(this.attempt.progress.state.untold === 'handover', record);
    const { untold } = this.questions;
    return paragraphs(untold && answerPrompt(untold), ...this.#inPrompt.map(messagePrompt));
  }

  promptTaken(): void {
    this.questions.told();
    for (const { seq } of this.#inPrompt) this.messages.heard(seq);
  }

  /** Notes a command that a follow-up could be allowed. */
  denied(command: string): void {
    const { commandChars, commands } = TALK_LIMITS;
    const fits = command !== '' && command.length <= commandChars && this.#denied.size < commands;
    if (!fits || this.settings.permissions !== 'edit' || this.#guard.objectionToCommand(command)) return;
    this.#denied.add(command);
    this.attempt.updater.record({ work: { denied: [...this.#denied] } }, DENIED_WITHIN_MS);
  }

  /** Runs one turn, whose requests end with it. */
  async during<Result>(turn: (talk: TurnTalk) => Promise<Result>): Promise<Result> {
    const { assignment, owner } = this.attempt;
    const { ask = false, allow = [] } = assignment.payload;
    const mayPermit = (ask || allow.length > 0) && letsJobsRunCode(owner.settings);
    const given = new Set(this.#inPrompt.map(({ seq }) => seq));
    const ended = new AbortController();
    const talk: TurnTalk = {
      mayPermit,
      mayQuestion: ask,
      take: () => {
        const fresh = this.messages.unheard.filter(({ seq }) => !given.has(seq));
        for (const { seq } of fresh) given.add(seq);
        return fresh.map((message) => ({ seq: message.seq, text: messagePrompt(message) }));
      },
      heard: (seq) => {
        this.promptTaken();
        this.messages.heard(seq);
      },
      outdated: () => {
        this.#isOutdated = true;
      },
    };
    if (ask || mayPermit) {
      talk.ask = (request, withdrawn) => {
        this.promptTaken();
        return this.questions.decide(request, AbortSignal.any([ended.signal, ...(withdrawn ? [withdrawn] : [])]));
      };
    }
    try {
      return await turn(talk);
    } finally {
      ended.abort();
      await this.questions.settled();
      this.#warnIfOutdated();
    }
  }

  #recordOf(sessionId: string): string {
    const { settings } = this;
    const { sessionHolds, sandboxNeeds } = adapterOf(settings);
    try {
      const inside = settings.sandbox && homeWithSession(settings, sandboxNeeds(settings), sessionId);
      return sessionHolds?.(sessionId, inside ? { HOME: inside } : settings.environment) ?? '';
    } catch {
      // The record is the CLI's own affair, and may move. A message is then told again rather than lost.
      return '';
    }
  }

  /** Only a job that is talked to has any need to know. */
  #warnIfOutdated(): void {
    const { assignment, mailbox, warnings } = this.attempt;
    if (!this.#isOutdated || !(assignment.payload.ask || mailbox.messages.length > 0)) return;
    const warning = `This runner's ${agentTitle(this.settings.backend)} lacks the two-way mode, so messages reach it only between turns, and it cannot ask for a permission. Update it.`;
    if (!warnings.includes(warning)) warnings.push(warning);
  }
}
