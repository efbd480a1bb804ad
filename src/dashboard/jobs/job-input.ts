// Between a job request and the fields of `JobFields`, each of which is named by its path in the request.
import { isAbsoluteFolder } from '../../protocol/folders.ts';
import type { JobInput, JobRequest } from '../../protocol/job-request.ts';
import { RESEARCH_DEPTHS } from '../../protocol/job-types.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { looksLikeUrl } from '../../protocol/repo-url.ts';
import { fieldError, type Values } from '../ui/form.tsx';

const PLAIN_FIELDS = ['type', 'title', 'priority', 'runner'] as const;
const PLAIN_PAYLOAD_FIELDS = [
  ...['prompt', 'topic', 'command', 'mode', 'depth', 'maxIterations'],
  ...['backend', 'model', 'effort', 'permissions', 'project'],
] as const;

const ifGiven = <Result>(value: string | undefined, convert: (value: string) => Result) =>
  value === undefined ? undefined : convert(value.trim());

export const list = (text: string) => text.split(',').flatMap((entry) => entry.trim() || []);

const lines = (text: string) => text.split('\n').flatMap((line) => line.trim() || []);

/** A comma between braces belongs to its pattern. */
const patterns = (text: string) => text.split(/,(?![^{]*\})/).flatMap((entry) => entry.trim() || []);

/** The plane would refuse it in seconds, which is not what was typed. */
function minutesAsSeconds(field: string, text: string): number {
  const seconds = Math.round(Number(text) * 60);
  if (seconds >= 1 && seconds <= LIMITS.timeoutSeconds) return seconds;
  throw fieldError(
    field,
    `must be a number of minutes, above 0 and up to ${LIMITS.timeoutSeconds / 60}, not "${text}".`,
  );
}

/** What a `datetime-local` field holds, as an instant. What is no time goes on as it is, for the plane to name. */
export const instantOf = (local: string): string => new Date(local).toJSON() ?? local;

export function localTimeOf(instant: string | null): string | undefined {
  if (instant === null) return undefined;
  const at = new Date(instant);
  return new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 'YYYY-MM-DDThh:mm'.length);
}

/** The default folder is a runner's scratch folder, unless its owner chose another, and that is no repository. */
const lacksRepository = ({ worktree, cwd, repo, project = 'scratch' }: Partial<Record<string, unknown>>) =>
  Boolean(worktree) && !cwd && !repo && project === 'scratch';

/** One field takes a folder or a repository's URL. */
export const placeNamed = (typed: string | undefined) =>
  typed && looksLikeUrl(typed) ? { cwd: undefined, repo: typed } : { cwd: typed, repo: undefined };

/** A pull request needs a worktree, so its box is enough. */
function worktreeOf(earlier: JobRequest['payload']['worktree'], ticked?: string, pullRequest?: string) {
  const { pr: _, ...options } = typeof earlier === 'object' ? earlier : {};
  if (pullRequest) return { ...options, pr: true };
  return ifGiven(ticked, () => (Object.keys(options).length > 0 ? options : true));
}

/** Two decimals are enough to give the same seconds back. */
const secondsAsMinutes = (seconds: number) => Number((seconds / 60).toFixed(2));

/** What the fields start from when they change a job. */
export function jobValues({ payload, ...job }: JobRequest, prefix = ''): Values {
  const { cwd, timeoutSeconds, budget, verify, worktree, ask, sandbox } = payload;
  const shown = {
    ...Object.fromEntries(PLAIN_FIELDS.map((name) => [name, job[name]])),
    ...Object.fromEntries(PLAIN_PAYLOAD_FIELDS.map((name) => [`payload.${name}`, payload[name]])),
    labels: job.labels?.join(', '),
    portable: job.portable ? 'on' : undefined,
    'payload.depth': payload.depth ?? (job.type === 'research' ? RESEARCH_DEPTHS[0] : undefined),
    'payload.attachments': JSON.stringify(payload.attachments),
    'payload.artifacts': payload.artifacts?.join(', '),
    'payload.cwd': cwd ?? payload.repo,
    'payload.timeoutSeconds': timeoutSeconds && secondsAsMinutes(timeoutSeconds),
    'payload.budget.costUsd': budget?.costUsd,
    'payload.verify': typeof verify === 'object' ? verify.command : verify,
    'payload.worktree': worktree ? 'on' : undefined,
    'payload.worktree.pr': typeof worktree === 'object' && worktree.pr ? 'on' : undefined,
    'payload.allow': payload.allow?.join('\n'),
    'payload.ask': ask ? 'on' : undefined,
    'payload.sandbox': sandbox ? 'on' : undefined,
  };
  return Object.fromEntries(Object.entries(shown).map(([name, value]) => [prefix + name, value?.toString()]));
}

/**
 * The request that the fields describe. `prefix` is the job's path within a larger request.
 * Whatever the `earlier` job has that no field shows is kept.
 */
export function jobInput(values: Values, prefix = '', earlier?: JobRequest): JobInput {
  const of = (name: string) => values[prefix + name];
  const asTyped = (path: string, names: readonly string[]) =>
    Object.fromEntries(names.map((name) => [name, of(path + name)]));
  const { verify, worktree, budget, fallback, resumeSessionId, ask, allow, sandbox, ...rest } = earlier?.payload ?? {};
  const costUsd = ifGiven(of('payload.budget.costUsd'), String);
  const forAgents = {
    fallback,
    resumeSessionId,
    // A saved command may have several lines, and each of them alone must not come to be allowed.
    allow: of('payload.allow') === allow?.join('\n') ? allow : ifGiven(of('payload.allow'), lines),
    // Left out, it would be the plane's setting. A saved job that leaves it to that goes on doing so.
    ask: of('payload.ask') ? true : earlier && ask === undefined ? undefined : false,
    budget: costUsd || budget?.tokens ? { ...budget, costUsd } : undefined,
  };
  const job = {
    ...earlier,
    ...asTyped('', PLAIN_FIELDS),
    scheduledAt: ifGiven(of('scheduledAt'), instantOf),
    labels: ifGiven(of('labels'), list),
    after: ifGiven(of('after'), list),
    portable: ifGiven(of('portable'), Boolean),
    payload: {
      ...rest,
      ...asTyped('payload.', PLAIN_PAYLOAD_FIELDS),
      ...(of('payload.backend') !== 'shell' && forAgents),
      attachments: ifGiven(of('payload.attachments'), JSON.parse),
      artifacts: ifGiven(of('payload.artifacts'), patterns),
      ...placeNamed(of('payload.cwd')?.trim()),
      timeoutSeconds: ifGiven(of('payload.timeoutSeconds'), (text) =>
        minutesAsSeconds(`${prefix}payload.timeoutSeconds`, text),
      ),
      verify: ifGiven(of('payload.verify'), (command) =>
        typeof verify === 'object' ? { ...verify, command } : command,
      ),
      worktree: worktreeOf(worktree, of('payload.worktree'), of('payload.worktree.pr')),
      sandbox: ifGiven(of('payload.sandbox'), () => sandbox || true),
    },
  };
  if (lacksRepository(job.payload) && !lacksRepository(earlier?.payload ?? {})) {
    throw fieldError(`${prefix}payload.cwd`, 'is needed for a worktree. Give a git repository, or choose a project.');
  }
  const { cwd } = job.payload;
  if (cwd && !of('payload.project') && !isAbsoluteFolder(cwd)) {
    const complaint = `needs its whole path on the runner, not "${cwd}". Or choose its Project, under More options.`;
    throw fieldError(`${prefix}payload.cwd`, complaint);
  }
  return job as unknown as JobInput;
}
