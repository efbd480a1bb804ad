import type { Command } from 'commander';
import { connect } from '../connection.ts';
import { EXIT } from '../exit.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { RUN_ID } from './arguments.ts';

export default (command: Command) =>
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
