import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { isInside } from '../../protocol/folders.ts';
import { realPathOrSame } from '../../runner/files.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { absolutePath } from '../machine-settings.ts';
import { tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { JSON_SOURCE, readJson } from './arguments.ts';
import { printRun } from './view.ts';
import { WAIT, waitForRun } from './wait.ts';

interface Options extends Globals {
  entry: string;
  processId?: string;
  inputs?: string;
  cwd?: string;
  runner?: string;
  wait?: boolean;
}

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
  const { processId = basename(entry).replace(/(?<=.)\.\w+$/, ''), runner } = options;
  const inputs = await readJson(options.inputs);
  const client = connect(options);
  const cwd = options.cwd ? realPathOrSame(absolutePath(options.cwd)) : await defaultFolder(client, entry);
  const run = await client.runs.create({ processId, entry, exportName, inputs, cwd, runner });
  if (options.wait && !options.json) tell(`Started run ${run.runId}.`);
  printRun(options, options.wait ? await waitForRun(client, run) : run);
}

export default (command: Command) =>
  command
    .description('start a run: a process file whose steps are jobs')
    .requiredOption('--entry <file>', 'the process file, as FILE or FILE#export')
    .option('--process-id <name>', "what to call it (default: the file's name)")
    .option('--inputs <file>', JSON_SOURCE)
    .option('--cwd <folder>', 'where its tasks work and its hooks are (default: here)')
    .option('--runner <name>', 'the runner that has the file')
    .option(...WAIT)
    .addHelpText(
      'after',
      examples(
        'run:create --process-id release --entry release.ts --inputs inputs.json',
        'run:create --entry checks.js#nightly --wait',
      ),
    )
    .action(create);
