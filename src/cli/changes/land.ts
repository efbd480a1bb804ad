import type { Command } from 'commander';
import type { LandRequest } from '../../protocol/change.ts';
import { shortId } from '../../protocol/text.ts';
import { LANDING_METHODS } from '../../protocol/work.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { print, printJson, printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { awaitLanding } from './landing.ts';
import { CHANGE_IDS, landingText, queuedText } from './view.ts';

interface Options extends Globals, LandRequest {
  all?: true;
  wait?: boolean;
}

async function land(ids: string[], options: Options): Promise<void> {
  const { all, into, method, push, wait, json } = options;
  if (Boolean(all) === ids.length > 0) throw new UsageError('Give either the ids of changes, or --all.');
  const client = connect(options);
  const { changes, leftOut } = await client.changes.landMany({ ...(all ? { all } : { ids }), into, method, push });
  for (const { id, title, reason } of leftOut) tell(`Left out ${shortId(id)} (${title}): ${reason}`);
  if (changes.length === 0) return printResult(options, { changes, leftOut }, 'No change is ready to land.');

  (wait || json ? tell : print)(changes.map(queuedText).join('\n'));
  if (!wait) {
    if (json) return printJson({ changes, leftOut });
    return tell('To see how it goes: bifrost changes');
  }
  const ended = await awaitLanding(
    client,
    changes.map(({ id }) => id),
  );
  printResult(options, { changes: ended, leftOut }, withOwnName(ended.map(landingText).join('\n')));
}

export default (command: Command) =>
  command
    .summary('merge changes, once their checks pass on the result')
    .description('merge changes into their target branch, once their checks pass on the result')
    .argument('[ids...]', CHANGE_IDS)
    .option('--all', 'every open change whose job is done')
    .option('--into <branch>', 'the target (default: the branch that each job began from)')
    .option('--method <method>', `${LANDING_METHODS.join(', ')} (default: merge)`)
    .option('--push', "push the target afterwards (default: as the job's --push says)")
    .option('--no-push', 'do not')
    .option('--wait', 'wait for the end, and exit with 1 unless all have landed')
    .addHelpText('after', examples('land --all --wait', 'land 3f2a 9c01 --method squash', 'land 3f2a --into release'))
    .action(land);
