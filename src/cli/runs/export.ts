import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { segment } from '../../client/transport.ts';
import { counted } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { absolutePath } from '../machine-settings.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { RUN_ID } from './arguments.ts';

async function exportRun(id: string, options: Globals & { runsDir: string }): Promise<void> {
  const { runs } = connect(options);
  const run = await runs.get(id);
  const { runId } = run;
  const [events, tasks] = await Promise.all([runs.events(runId, { limit: run.eventCount }), runs.tasks(runId)]);
  const folder = join(absolutePath(options.runsDir), segment(runId));
  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  const writeJson = (name: string, value: unknown) => write(name, `${JSON.stringify(value, null, 2)}\n`);

  for (const event of events) writeJson(`journal/${String(event.seq).padStart(6, '0')}.json`, event);
  writeJson('state/state.json', { ...run, tasks });
  for (const { effectId } of tasks) {
    const { inputs, result, stdout, stderr, ...task } = await runs.task(runId, effectId);
    const place = `tasks/${segment(effectId)}`;
    writeJson(`${place}/task.json`, task);
    writeJson(`${place}/inputs.json`, inputs);
    write(`${place}/stdout.log`, stdout);
    write(`${place}/stderr.log`, stderr);
    // An earlier export may have the result of a step that is now being done again.
    if (result) writeJson(`${place}/result.json`, result);
    else rmSync(join(folder, place, 'result.json'), { force: true });
  }
  const written = { runId, folder, events: events.length, tasks: tasks.length };
  printResult(
    options,
    written,
    `Wrote ${counted(events.length, 'event')} and ${counted(tasks.length, 'step')} to ${folder}`,
  );
}

export default (command: Command) =>
  command
    .description("write a run's journal, state and steps as files")
    .argument(...RUN_ID)
    .option('--runs-dir <folder>', "where to put the run's folder", '.a5c/runs')
    .addHelpText('after', examples('run:export 3f2a'))
    .action(exportRun);
