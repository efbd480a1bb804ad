import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { isInside } from '../../protocol/folders.ts';
import { DEFAULT_RUNS_DIR } from '../../protocol/runs/names.ts';
import { realPathOrSame } from '../../runner/files.ts';
import { RunFolder } from '../../runner/runs/run-folder.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { absolutePath } from '../machine-settings.ts';
import { tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { withFlagNames } from '../submission/flag-faults.ts';
import { warnOfFleet } from '../submission/fleet-warnings.ts';
import { fieldsFromFlags, jobOptionsNamed } from '../submission/job-flags.ts';
import { JSON_SOURCE, readJson } from './arguments.ts';
import { printRun } from './view.ts';
import { WAIT, waitForRun } from './wait.ts';

interface Options extends Globals {
  entry: string;
  processId?: string;
  inputs?: string;
  cwd?: string;
  runner?: string;
  runsDir?: string | true;
  nonInteractive?: boolean;
  wait?: boolean;
}

/** Those of submit's flags that can hold for every task. */
const FOR_TASKS = [
  ...['backend', 'model', 'effort', 'permissions', 'ask', 'allow', 'fallback', 'timeout', 'max-cost', 'max-tokens'],
  ...['sandbox', 'worktree', 'base', 'branch', 'setup', 'copy'],
];

/** `FILE#export`, unless a file has that very name. */
function splitEntry(typed: string): { entry: string; exportName?: string } {
  const [, file = typed, exportName] = (!existsSync(absolutePath(typed)) && /^(.+)#([^#\\/.]+)$/s.exec(typed)) || [];
  return { entry: realPathOrSame(absolutePath(file)), exportName };
}

/** Where the user is, unless runners allow only the entry's folder. */
async function defaultFolder(client: Client, entry: string): Promise<string> {
  const roots = (await client.runners.list()).flatMap((runner) => runner.roots ?? []);
  const isAllowed = (folder: string) => roots.some(({ path }) => isInside(folder, path));
  if (isAllowed(process.cwd()) || !isAllowed(entry)) return process.cwd();
  tell(`No runner allows ${process.cwd()}, so the run's folder is ${dirname(entry)}.`);
  return dirname(entry);
}

async function create(options: Options): Promise<void> {
  const { entry, exportName } = splitEntry(options.entry);
  const { processId = basename(entry).replace(/(?<=.)\.\w+$/, ''), runner, nonInteractive } = options;
  const inputs = await readJson(options.inputs);
  const client = connect(options);
  const cwd = options.cwd ? realPathOrSame(absolutePath(options.cwd)) : await defaultFolder(client, entry);
  const { payload } = fieldsFromFlags({ ...options, cwd: undefined });
  const tasks = Object.keys(payload).length > 0 ? payload : undefined;
  const runsDir =
    options.runsDir === true ? join(cwd, DEFAULT_RUNS_DIR) : options.runsDir && absolutePath(options.runsDir);
  const request = { processId, entry, exportName, inputs, cwd, runner, tasks, runsDir, nonInteractive };
  const run = await client.runs.create(request).catch(withFlagNames);
  if (tasks) await warnOfFleet(client, [{ type: 'session', payload: { ...tasks, cwd } }]);
  if (!options.wait) return printRun(options, run);
  if (!options.json) tell(`Started run ${run.runId}.`);
  const ended = await waitForRun(client, run);
  // Its runner may be a moment behind, and a script reads the files next.
  if (runsDir && existsSync(runsDir)) await new RunFolder(client.runs, runsDir, run.runId).update();
  printRun(options, ended);
}

export default (command: Command) => {
  command
    .description('start a run: a process file whose steps are jobs')
    .requiredOption('--entry <file>', 'the process file, as FILE or FILE#export')
    .option('--process-id <name>', "what to call it (default: the file's name)")
    .option('--inputs <file>', JSON_SOURCE)
    .option('--cwd <folder>', 'where its tasks work and its hooks are (default: here)')
    .option('--runner <name>', 'the runner that has the file')
    .option('--runs-dir [folder]', `keep its journal, state and steps as files there (default: ${DEFAULT_RUNS_DIR})`)
    .option('--non-interactive', 'approve each breakpoint of a Babysitter process, and ask nobody')
    .option(...WAIT)
    .addHelpText(
      'after',
      examples(
        'run:create --process-id release --entry release.ts --inputs inputs.json',
        'run:create --entry checks.js#nightly --wait',
        'run:create --entry .a5c/processes/feature.js --backend codex --sandbox --worktree --runs-dir',
      ),
    )
    .action(create);
  for (const option of jobOptionsNamed(FOR_TASKS)) command.addOption(option.helpGroup('For each task:'));
};
