// Submit's flags, each of which sets one field of the job. Values go to the plane as typed: it checks them all.
import { InvalidArgumentError, Option } from 'commander';
import { BACKENDS, EFFORTS, PERMISSIONS } from '../../protocol/backends.ts';
import { CLARA_MODES, JOB_TYPE_NAMES, RESEARCH_DEPTHS } from '../../protocol/job-types.ts';
import { commaList, repeated } from '../help.ts';
import { type Fields, fromPaths } from './overlay.ts';

const SPAN_PART = /(\d+(?:\.\d+)?) ?((?:second|sec|minute|min|hour|hr|day)s?|[smhd]) ?/gy;
const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

function seconds(typed: string): string | number {
  const text = typed.trim().toLowerCase();
  if (!text || text.replace(SPAN_PART, '')) return typed;
  const parts = [...text.matchAll(SPAN_PART)].map(
    ([, count, unit = '']) => Number(count) * (UNIT_SECONDS[unit.charAt(0)] ?? 1),
  );
  return Math.round(parts.reduce((sum, part) => sum + part));
}

function fallbacks(typed: string, earlier: Fields[] = []): Fields[] {
  const entries = commaList(typed).map((entry) => entry.split(/:(.*)/));
  return [...earlier, ...entries.map(([backend, model]) => ({ backend, model }))];
}

function jsonOrText(typed: string): unknown {
  try {
    return /^\s*[[{]/.test(typed) ? JSON.parse(typed) : typed;
  } catch (error) {
    throw new InvalidArgumentError(`It starts as JSON does, but is none: ${(error as Error).message}`);
  }
}

const flag = (flags: string, description: string) => new Option(flags, description);

const group = (heading: string, flags: Record<string, Option>) =>
  Object.entries(flags).map(([path, option]): [string, Option] => [path, option.helpGroup(heading)]);

/** Each flag, by the path of the field that it sets. */
export const JOB_FLAGS = new Map([
  ...group('What:', {
    type: flag('-t, --type <type>', `${JOB_TYPE_NAMES.join(', ')} (default: session)`),
    title: flag('--title <title>', "(default: the prompt's first line)"),
    name: flag('--name <name>', 'what to call it in other commands'),
    metadata: flag('--metadata <json>', 'JSON or text of your own, kept with the job').argParser(jsonOrText),
    'payload.topic': flag('--topic <topic>', 'what a research job is about'),
    'payload.depth': flag('--depth <depth>', `of a research job: ${RESEARCH_DEPTHS.join(', ')}`),
    'payload.command': flag('--command <command>', "a workflow's slash command, or its shell line"),
    'payload.mode': flag('--mode <mode>', `of a clara job: ${CLARA_MODES.join(', ')}`),
    'payload.maxIterations': flag('--max-iterations <number>', "an autopilot job's most turns (default: 20)"),
  }),
  ...group('The agent:', {
    'payload.backend': flag('-b, --backend <backend>', `${BACKENDS.join(', ')}, or an added agent`),
    'payload.model': flag('-m, --model <model>', "in place of the type's default"),
    'payload.effort': flag('--effort <effort>', EFFORTS.join(', ')),
    'payload.permissions': flag('--permissions <level>', `${PERMISSIONS.join(', ')}: at most what the runner allows`),
    'payload.ask': flag('--ask', 'let it ask you questions, and for what it would be denied'),
    'payload.allow': flag('--allow <command>', 'a command that it may run under edit (repeatable)').argParser(repeated),
    'payload.resumeSessionId': flag('--resume-session <id>', 'go on in this session of the agent'),
    'payload.fallback': flag(
      '--fallback <backend[:model]>',
      'where to go on after a rate limit (repeatable)',
    ).argParser(fallbacks),
  }),
  ...group('Where:', {
    'payload.cwd': flag('--cwd <folder>', 'where it works (default: the current folder)'),
    'payload.project': flag('--project <name>', 'work in the root of this name, on any runner'),
    'payload.sandbox': flag('--sandbox', 'confine it to its folder, where the agent may run any command'),
    'payload.repo': flag('--repo <url>', 'work on a fresh branch of this repository, on any runner that may clone it'),
    'payload.exclusive': flag('--no-exclusive', 'work in the folder beside other agents, without the folder lock'),
    runner: flag('--runner <name>', 'only on this runner'),
    labels: flag('--label, --labels <labels>', 'only on a runner that has all of these').argParser(commaList),
    portable: flag('--portable', 'may move to another runner if its own falls silent'),
  }),
  ...group('Its own branch (each implies --worktree):', {
    'payload.worktree': flag('-w, --worktree', 'work in a git worktree of its own, and commit to a new branch'),
    'payload.worktree.base': flag('--base <ref>', 'where the branch begins'),
    'payload.worktree.branch': flag('--branch <name>', "the branch's name"),
    'payload.worktree.push': flag('--push', 'push the branch at the end'),
    'payload.worktree.pr': flag('--pr', 'push the branch and open a pull request once the job is done'),
    'payload.worktree.fetch': flag('--fetch', 'begin from the base as the remote has it now'),
    'payload.worktree.land': flag('--land', 'land the change once the job is done, with no review'),
    'payload.worktree.setup': flag('--setup <command>', 'prepares the worktree, such as "npm ci"'),
    'payload.worktree.copy': flag(
      '--copy <path>',
      'an ignored file or folder to copy into its worktree, such as node_modules (repeatable)',
    ).argParser(repeated),
  }),
  ...group('Verification:', {
    'payload.verify': flag('--verify <command>', 'must pass for the job to be done; the agent gets its failures'),
    'payload.verify.rounds': flag('--verify-rounds <number>', 'how often it may run (default: 3)'),
    'payload.verify.timeoutSeconds': flag('--verify-timeout <span>', 'the time limit of each check').argParser(seconds),
  }),
  ...group('Files:', {
    'payload.attachments': flag('--attach <file>', 'a file for the job to read (repeatable)').argParser(repeated),
    'payload.artifacts': flag('--artifact <glob>', 'files to collect from its folder (repeatable)').argParser(repeated),
  }),
  ...group('When:', {
    scheduledAt: flag('--at <time>', 'not before this time: 22:00, "tomorrow 9am", "in 2h"'),
    after: flag('--after <ids>', 'once these jobs are done').argParser(commaList),
    inherit: flag('--inherit <what>', 'what those jobs hand on: output, branch').argParser(commaList),
    priority: flag('--priority <number>', 'higher goes first'),
  }),
  ...group('Limits:', {
    'payload.timeoutSeconds': flag('--timeout <span>', 'the time limit: seconds, or such as 45m or 2h').argParser(
      seconds,
    ),
    'payload.inactivitySeconds': flag('--inactivity <span>', 'how long the job may be silent').argParser(seconds),
    'payload.budget.costUsd': flag('--max-cost <dollars>', 'the most that it may cost'),
    'payload.budget.tokens': flag('--max-tokens <number>', 'the most tokens that it may use'),
    maxAttempts: flag('--max-attempts <number>', 'how often it may start after crashes (default: 3)'),
    autoRetry: flag('--no-auto-retry', 'do not go on by itself after a rate limit'),
  }),
]);

export const jobOptions = (): Option[] => [
  ...JOB_FLAGS.values(),
  flag('--no-ask', 'do not let it ask, whatever the setting ask says').helpGroup('The agent:'),
];

/** Copies, which a command may put under a heading of its own. */
export const jobOptionsNamed = (names: string[]): Option[] =>
  jobOptions().flatMap((option) => (names.includes(option.name()) ? Object.create(option) : []));

export const scratchOption = (): Option =>
  flag('--scratch', "work in the runner's own workspace").conflicts(['project', 'repo']).helpGroup('Where:');

/** The fields that the command line sets. */
export function fieldsFromFlags(typed: object): { job: Fields; payload: Fields } {
  const options: Fields = 'scratch' in typed ? { ...typed, project: 'scratch' } : { ...typed };
  const given = [...JOB_FLAGS].flatMap(([path, option]): [string, unknown][] => {
    const value = options[option.attributeName()];
    // Commander sets a `--no-` option to true when it is absent.
    return value === undefined || (option.negate && value) ? [] : [[path, value]];
  });
  const { payload = {}, ...job } = fromPaths(given);
  return { job, payload: payload as Fields };
}
