import type { Command } from 'commander';
import { DEFAULT_RUNS_DIR } from '../../protocol/runs/names.ts';
import { counted } from '../../protocol/text.ts';
import { RunFolder } from '../../runner/runs/run-folder.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { absolutePath } from '../machine-settings.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { RUN_ID } from './arguments.ts';

async function exportRun(id: string, options: Globals & { runsDir: string }): Promise<void> {
  const { runs } = connect(options);
  const { runId } = await runs.get(id);
  const folder = new RunFolder(runs, absolutePath(options.runsDir), runId);
  const { run, tasks } = await folder.update();
  const written = { runId, folder: folder.path, events: run.eventCount, tasks: tasks.length };
  const what = `${counted(written.events, 'event')} and ${counted(written.tasks, 'step')}`;
  printResult(options, written, `Wrote ${what} to ${folder.path}`);
}

export default (command: Command) =>
  command
    .description("write a run's journal, state and steps as files")
    .argument(...RUN_ID)
    .option('--runs-dir <folder>', "where to put the run's folder", DEFAULT_RUNS_DIR)
    .addHelpText('after', examples('run:export 3f2a'))
    .action(exportRun);
