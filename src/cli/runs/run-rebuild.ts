import type { Command } from 'commander';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import type { Globals } from '../program.ts';
import { RUN_ID } from './arguments.ts';
import { printRun } from './view.ts';

export default (command: Command) =>
  command
    .description("write a run's state afresh from its journal")
    .argument(...RUN_ID)
    .addHelpText('after', examples('run:rebuild 3f2a'))
    .action(async (id: string, options: Globals) => printRun(options, await connect(options).runs.rebuild(id)));
