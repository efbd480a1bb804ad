// Submit's flags, each of which sets one field of the job. Values go to the plane as typed: it checks them all.
import { Option } from 'commander';
import { BACKENDS, EFFORTS, PERMISSIONS } from '../../protocol/backends.ts';
import { CLARA_MODES, JOB_TYPE_NAMES, RESEARCH_DEPTHS } from '../../protocol/job-types.ts';
import { commaList } from '../help.ts';

export type Fields = Record<string, unknown>;

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

function seconds(typed: string): string | number {
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?) ?([smhd])$/.exec(typed.trim().toLowerCase()) ?? [];
  return count ? Math.round(Number(count) * (UNIT_SECONDS[unit] ?? 1)) : typed;
}

function fallbacks(typed: string, earlier: Fields[] = []): Fields[] {
  const entries = commaList(typed).map((entry) => entry.split(/:(.*)/));
  return [...earlier, ...entries.map(([backend, model]) => ({ backend, model }))];
}

const flag = (flags: string, description: string) => new Option(flags, description);

const PAYLOAD_FLAGS: Record<string, Option> = {
  backend: flag('-b, --backend <backend>', BACKENDS.join(', ')),
  model: flag('-m, --model <model>', "in place of the type's default"),
  effort: flag('--effort <effort>', EFFORTS.join(', ')),
  permissions: flag('--permissions <level>', `${PERMISSIONS.join(', ')}: at most what the runner allows`),
  topic: flag('--topic <topic>', 'what a research job is about'),
  depth: flag('--depth <depth>', `of a research job: ${RESEARCH_DEPTHS.join(', ')}`),
  command: flag('--command <command>', "a workflow's slash command, or its shell line"),
  mode: flag('--mode <mode>', `of a clara job: ${CLARA_MODES.join(', ')}`),
  resumeSessionId: flag('--resume-session <id>', 'go on in this session of the agent'),
  timeoutSeconds: flag('--timeout <span>', 'the time limit: seconds, or such as 45m or 2h').argParser(seconds),
  inactivitySeconds: flag('--inactivity <span>', 'how long the job may be silent').argParser(seconds),
  fallback: flag('--fallback <backend[:model]>', 'where to go on after a rate limit (repeatable)').argParser(fallbacks),
  cwd: flag('--cwd <folder>', 'where it works (default: the current folder)'),
  project: flag('--project <name>', 'work in the root of this name, on any runner'),
};

const JOB_FLAGS: Record<string, Option> = {
  type: flag('-t, --type <type>', `${JOB_TYPE_NAMES.join(', ')} (default: session)`),
  title: flag('--title <title>', "(default: the prompt's first line)"),
  priority: flag('--priority <number>', 'higher goes first'),
  scheduledAt: flag('--at <time>', 'not before this ISO 8601 time, such as 2026-03-01T22:00Z'),
  runner: flag('--runner <name>', 'only on this runner'),
  labels: flag('--label, --labels <labels>', 'only on a runner that has all of these').argParser(commaList),
  portable: flag('--portable', 'may move to another runner if its own falls silent'),
  maxAttempts: flag('--max-attempts <number>', 'how often it may start after crashes (default: 3)'),
  autoRetry: flag('--no-auto-retry', 'do not go on by itself after a rate limit'),
};

export const jobOptions = (): Option[] => [...Object.values(JOB_FLAGS), ...Object.values(PAYLOAD_FLAGS)];

/** The fields that the command line sets. */
export function fieldsFromFlags(options: object): { job: Fields; payload: Fields } {
  const given = (flags: Record<string, Option>) =>
    Object.entries(flags).flatMap(([field, option]) => {
      const value = (options as Fields)[option.attributeName()];
      // Commander sets a `--no-` option to true when it is absent.
      return value === undefined || (option.negate && value) ? [] : [[field, value]];
    });
  return { job: Object.fromEntries(given(JOB_FLAGS)), payload: Object.fromEntries(given(PAYLOAD_FLAGS)) };
}
