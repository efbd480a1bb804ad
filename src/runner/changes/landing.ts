// One attempt of a job whose errand is to land changes.
import type { Landing, LandingEntry } from '../../protocol/change-exchange.ts';
import type { Assignment, Outcome } from '../../protocol/exchange.ts';
import { counted, cutMiddle, shellWord, shortId } from '../../protocol/text.ts';
import type { LandingResult } from '../../protocol/work.ts';
import { type AttemptContext, beginConfined, failureOf, handedBack, turnSettings } from '../attempt/attempt.ts';
import { repositoryAt } from '../attempt/project.ts';
import { errorMessage } from '../errors.ts';
import type { Owner } from '../owner/owner.ts';
import { Refusal } from '../refusal.ts';
import { letsJobsRunCode } from '../settings.ts';
import type { Repository } from '../workspace/git/repository.ts';
import { targetOf } from '../workspace/worktree/starting-point.ts';
import { type Entry, LandingWorktree, type Verdict } from './landing-worktree.ts';
import { MergeQueue } from './queue.ts';
import { RemoteTarget } from './remote-target.ts';
import { Blocked, Target } from './target.ts';

/** All of a landing's results go into one update. */
const MESSAGES_CHARS = 200_000;
const MESSAGE_CHARS = 4000;

function requireConsent({ top, isClone }: Repository, target: string, owner: Owner): void {
  if (owner.settings.shell || owner.rootsAround(top).some(({ land }) => land?.includes(target))) return;
  if (isClone)
    throw new Blocked(
      `This runner may not push to ${target}. Open a pull request with bifrost pr, or start it with BIFROST_SHELL=1.`,
    );
  const command = `bifrost root add ${shellWord(top)} --land ${shellWord(target)}`;
  throw new Blocked(`This runner may not move ${target}. To allow it, run on the runner's machine: ${command}`);
}

class LandingAttempt {
  readonly results = new Map<string, LandingResult>();
  readonly warnings: string[] = [];
  private target?: string;

  constructor(
    private readonly assignment: Assignment,
    private readonly landing: Landing,
    private readonly context: AttemptContext,
  ) {}

  async run(): Promise<void> {
    const { assignment, landing } = this;
    const { owner, updater, signal } = this.context;
    const [first] = landing.entries;
    if (!first) return;
    const { folder, environment, stateFolder } = this.settingsFor(first);
    const repository = await repositoryAt(folder, owner, { environment, stateFolder });
    const name = landing.target ?? (await targetOf(repository, owner.home, first));
    if (!name) throw new Blocked('It did not begin from a branch. Say where it lands, with --into BRANCH.');
    this.target = name;
    requireConsent(repository, name, owner);
    const warn = (warning: string) => void (this.warnings.includes(warning) || this.warnings.push(warning));
    const context = { owner, updater, signal, warn, jobId: assignment.jobId };
    const worktree = new LandingWorktree(repository, name, context);
    await worktree.whileHeld(async () => {
      const entries = await this.admitted(repository);
      const refused = landing.entries.filter(({ id }) => this.results.has(id));
      const unlanded = [...landing.unlanded, ...refused];
      const target = repository.isClone ? new RemoteTarget(repository, name, signal) : new Target(repository, name);
      await new MergeQueue({ ...context, repository, target, worktree, entries, unlanded, decide: this.decide }).run();
    });
  }

  decide = <Given extends LandingEntry>(entries: Given[], verdict: (entry: Given) => Verdict): void => {
    const { updater } = this.context;
    const room = Math.min(MESSAGE_CHARS, Math.floor(MESSAGES_CHARS / this.landing.entries.length));
    for (const entry of entries) {
      const { message, ...rest } = verdict(entry);
      const result = { changeId: entry.id, target: this.target, ...rest, message: message && cutMiddle(message, room) };
      this.results.set(entry.id, result);
      updater.output({
        type: 'note',
        text: `${shortId(entry.id)} ${entry.branch}: ${rest.result}. ${result.message ?? ''}`.trim(),
      });
    }
    if (entries.length > 0) updater.record({ work: { results: [...this.results.values()] } });
  };

  private settingsFor({ cwd, project, repo }: LandingEntry) {
    return turnSettings(
      { ...this.assignment, payload: { cwd, project, repo, worktree: true, sandbox: this.assignment.payload.sandbox } },
      this.context,
      this.warnings,
    );
  }

  /** It is the tip of a change's branch that lands, with whatever a person has added. */
  private async admitted({ git, top }: Repository): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const entry of this.landing.entries) {
      try {
        if (entry.branch === this.target)
          throw new Blocked('It cannot land on its own branch. Give another with --into BRANCH.');
        if ((entry.checks.length > 0 || entry.setup) && !letsJobsRunCode(this.context.owner.settings)) {
          throw new Blocked(
            'Its verify and setup are shell lines, which are off on this runner. Start it with BIFROST_SHELL=1.',
          );
        }
        const commit = (await git.commitOf(`refs/heads/${entry.branch}`)) ?? (await git.commitOf(entry.commit));
        if (!commit)
          throw new Blocked(
            `The branch ${entry.branch} is no longer in ${top}. Fetch it there, or discard the change.`,
          );
        entries.push({ ...entry, commit, settings: this.settingsFor(entry) });
      } catch (error) {
        this.decide([entry], () => ({ result: 'blocked', message: errorMessage(error) }));
      }
    }
    return entries;
  }
}

/** Never rejects. It keeps no progress: an attempt after a crash finds in git what has landed. */
export async function runLanding(assignment: Assignment, landing: Landing, context: AttemptContext): Promise<Outcome> {
  const unconfined = beginConfined(assignment, context);
  if (unconfined) return unconfined;
  const attempt = new LandingAttempt(assignment, landing, context);
  const { results, warnings } = attempt;
  try {
    await attempt.run();
  } catch (error) {
    if (context.signal.aborted) return { ...handedBack(String(context.signal.reason)), warnings };
    if (!(error instanceof Blocked || error instanceof Refusal)) return { ...failureOf(error), warnings };
    const rest = landing.entries.filter(({ id }) => !results.has(id));
    attempt.decide(rest, () => ({ result: 'blocked', message: error.message }));
  }
  const landed = [...results.values()].filter(({ result }) => result === 'landed');
  const where = landed[0] ? ` on ${landed[0].target}` : '';
  return {
    result: 'done',
    warnings,
    lastMessage: `Landed ${landed.length} of ${counted(results.size, 'change')}${where}.`,
  };
}
