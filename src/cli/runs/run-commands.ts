import type { Command } from 'commander';
import { wholeNumber } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type IterateRequest, RUN_STATES, type RunFilter } from '../../protocol/runs/api.ts';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { EXIT } from '../exit.ts';
import { commaList, examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, printResult, tell } from '../output/terminal.ts';
import { fromNow } from '../output/time-text.ts';
import type { Globals } from '../program.ts';
import { checked, RUN_ID } from './arguments.ts';
import { eventText, printRun, printTasks, progressText, runText, stateCell, valueText } from './view.ts';
import { WAIT, waitForRun } from './wait.ts';

async function status(id: string, options: Globals & { verbose?: boolean; wait?: boolean }): Promise<void> {
  const client = connect(options);
  const now = await client.runs.get(id);
  const run = options.wait ? await waitForRun(client, now) : now;
  if (!options.verbose) return printRun(options, run);
  const tasks = await client.runs.tasks(run.runId);
  printResult(options, { ...run, tasks }, `${runText(run)}\n\nInputs: ${valueText(run.inputs)}\n`);
  if (!options.json) await printTasks(tasks);
}

export const runStatus = (command: Command) =>
  command
    .description("show a run's state, what it waits on, and its output")
    .argument(...RUN_ID)
    .option('--verbose', 'with its inputs and every step')
    .option(...WAIT)
    .addHelpText('after', examples('run:status 3f2a', 'run:status 3f2a --wait --json'))
    .action(status);

async function list(options: Globals & RunFilter): Promise<void> {
  const { state, limit, cursor } = options;
  const page = await connect(options).runs.page({ state, limit, cursor });
  if (options.json) return printJson(page);
  if (page.runs.length === 0) return print(state ? 'No run matches.' : 'No runs yet.');
  await printTable(
    ['ID', 'STATE', 'STEPS', 'RUNNER', 'CREATED', 'PROCESS'],
    page.runs.map((run) => [
      shortId(run.runId),
      stateCell(run),
      progressText(run),
      run.runnerName ?? '-',
      fromNow(run.createdAt),
      run.processId,
    ]),
    { spare: ['RUNNER', 'CREATED'] },
  );
  if (page.nextCursor) tell(`There are more: add --cursor ${page.nextCursor} for the next page.`);
}

export const runList = (command: Command) =>
  command
    .description('list runs, newest first')
    .option('-s, --state <states>', `any of ${RUN_STATES.join(', ')}`, commaList)
    .option('-n, --limit <number>', `runs a page (default: ${LIMITS.pageDefault}, at most ${LIMITS.pageMax})`)
    .option('--cursor <cursor>', 'go on from an earlier page')
    .addHelpText('after', examples('run:list --state waiting,failed'))
    .action(list);

async function events(id: string, options: Globals & { limit?: string; reverse?: boolean }): Promise<void> {
  const limit = checked(wholeNumber(1, 1_000_000).optional(), options.limit, '--limit');
  const events = await connect(options).runs.events(id, { limit, order: options.reverse ? 'desc' : 'asc' });
  if (options.json) return printJson({ events });
  await printTable(
    ['SEQ', 'AT', 'TYPE', 'DETAIL'],
    events.map((event) => [String(event.seq), event.at, event.type, eventText(event)]),
  );
}

export const runEvents = (command: Command) =>
  command
    .description("print a run's journal")
    .argument(...RUN_ID)
    .option('-n, --limit <number>', 'only this many events')
    .option('--reverse', 'the newest first')
    .addHelpText('after', examples('run:events 3f2a --reverse --limit 10'))
    .action(events);

export const runIterate = (command: Command) =>
  command
    .description('take a failed run on from its failed step, or a paused one on with its new code')
    .argument(...RUN_ID)
    .option('--iteration <number>', 'the number of the next iteration, if that is to be higher')
    .option(...WAIT)
    .addHelpText('after', examples('run:iterate 3f2a'))
    .action(async (id: string, options: Globals & IterateRequest & { wait?: boolean }) => {
      const client = connect(options);
      const run = await client.runs.iterate(id, { iteration: options.iteration });
      printRun(options, options.wait ? await waitForRun(client, run) : run);
    });

export const runCancel = (command: Command) =>
  command
    .description('cancel a run and its jobs; the journal stays')
    .argument(...RUN_ID)
    .addHelpText('after', examples('run:cancel 3f2a'))
    .action(async (id: string, options: Globals) => {
      const run = await connect(options).runs.cancel(id);
      printResult(options, run, `Cancelled run ${shortId(run.runId)}: ${run.processId}`);
    });

export const runVerify = (command: Command) =>
  command
    .description("check a run's journal, and its state against the journal")
    .argument(...RUN_ID)
    .addHelpText('after', examples('run:verify 3f2a'))
    .action(async (id: string, options: Globals) => {
      const verdict = await connect(options).runs.verify(id);
      const sound = `All ${verdict.events} events are sound, and the state agrees with them.`;
      printResult(options, verdict, verdict.ok ? sound : withOwnName(`${verdict.problem}\n${verdict.fix}`));
      if (!verdict.ok) process.exitCode = EXIT.failed;
    });

export const runRebuild = (command: Command) =>
  command
    .description("write a run's state afresh from its journal")
    .argument(...RUN_ID)
    .addHelpText('after', examples('run:rebuild 3f2a'))
    .action(async (id: string, options: Globals) => printRun(options, await connect(options).runs.rebuild(id)));
