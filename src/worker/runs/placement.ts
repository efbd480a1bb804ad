// Which runners can take a run, and why none can.
import { isInRoot } from '../../protocol/folders.ts';
import type { Why } from '../../protocol/job.ts';
import { hasBackend, lackOf } from '../../protocol/obstacles.ts';
import { shellWord } from '../../protocol/text.ts';
import { startAgain } from '../dispatch/why.ts';
import type { RunnerRow } from '../fleet/schema.ts';
import { iso } from '../time.ts';
import type { RunRow } from './schema.ts';

interface Requirement {
  code: string;
  isMet(runner: RunnerRow, run: RunRow): boolean;
  /** The summary and the fix, given the runner that came nearest. */
  words(runner: RunnerRow, run: RunRow): [string, string];
}

export const folderOfEntry = (entry: string): string => entry.replace(/[\\/][^\\/]*$/, '') || '/';

const allows = ({ profile: { roots = [] } }: RunnerRow, wanted: string) => roots.some((root) => isInRoot(wanted, root));

const addRoot = (folder: string) => `On the machine that has it, run: bifrost root add ${shellWord(folder)}`;

/** In the order that narrows the fleet down. */
const REQUIREMENTS: Requirement[] = [
  {
    code: 'no_capability',
    isMet: ({ profile }) => profile.capabilities?.includes('runs') ?? false,
    words: (runner) => [
      `${runner.name} does not support runs.`,
      lackOf(['runs'], [runner]) ?? 'Upgrade Bifrost on the runner, and start it again.',
    ],
  },
  {
    code: 'no_capability',
    isMet: ({ profile }, { runsDir, tasks }) =>
      !(runsDir || tasks) || Boolean(profile.capabilities?.includes('run-options')),
    words: ({ name }) => [
      `${name} is too old for a run with --runs-dir, or with settings for its tasks.`,
      'Upgrade Bifrost on the runner, and start it again.',
    ],
  },
  {
    code: 'no_root',
    isMet: (runner, { entry }) => allows(runner, entry),
    words: (_, { entry }) => [`No runner has its entry, ${entry}, inside a root.`, addRoot(folderOfEntry(entry))],
  },
  {
    code: 'no_root',
    isMet: (runner, { folder }) => allows(runner, folder),
    words: ({ name }, { folder }) => [`${name} does not allow its folder, ${folder}.`, addRoot(folder)],
  },
  {
    code: 'no_shell',
    isMet: (runner) => hasBackend(runner, 'shell'),
    words: ({ name }) => [
      `A process file is code, which ${name} does not allow.`,
      'Start the runner with BIFROST_SHELL=1.',
    ],
  },
  {
    code: 'runner_offline',
    isMet: ({ online }) => online,
    words: (runner) => [
      `Its runner, ${runner.name}, is offline (last heartbeat ${iso(runner.lastHeartbeatAt)}). The run goes on when that returns.`,
      startAgain(runner),
    ],
  },
  {
    code: 'runner_unavailable',
    isMet: ({ profile }) => !profile.unavailable,
    words: ({ name, profile }) => [`${name} takes no work just now.`, profile.unavailable ?? ''],
  },
  {
    code: 'draining',
    isMet: ({ draining }, { iteration }) => !draining || iteration > 0,
    words: ({ name }) => [
      `${name} is draining, so it takes no new runs.`,
      `Run: bifrost runners undrain ${shellWord(name)}`,
    ],
  },
];

const isFor = (run: RunRow, { name }: RunnerRow) =>
  (run.runnerName ?? name) === name && !run.lease.declinedBy.includes(name);

export const canTake = (runner: RunnerRow, run: RunRow): boolean =>
  isFor(run, runner) && REQUIREMENTS.every(({ isMet }) => isMet(runner, run));

export function whyNoRunner(run: RunRow, runners: readonly RunnerRow[]): Why | undefined {
  let candidates = runners.filter((runner) => isFor(run, runner));
  for (const { code, isMet, words } of REQUIREMENTS) {
    const [nearest] = candidates;
    if (!nearest) {
      const summary = run.runnerName ? `Its runner, ${run.runnerName}, is not known.` : 'No runner has connected yet.';
      return { code: 'no_runner', summary, fix: 'Start it: bifrost runner (or bifrost up)', runner: run.runnerName };
    }
    candidates = candidates.filter((runner) => isMet(runner, run));
    if (candidates.length > 0) continue;
    const [summary, fix] = words(nearest, run);
    return { code, summary, fix, runner: nearest.name };
  }
  return undefined;
}
