import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Change } from '../../protocol/change.ts';
import { shortId } from '../../protocol/text.ts';
import { CHANGE_IDS, pullRequestText } from '../changes/view.ts';
import { connect } from '../connection.ts';
import { forEachId } from '../each-id.ts';
import { EXIT } from '../exit.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { whyText } from '../jobs/view.ts';
import { print, printJson } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

/** A push and a call to the forge take seconds. What takes longer waits for something, which `why` names. */
const PATIENCE_MS = 30_000;
const LOOK_EVERY_MS = 500;

const isOnItsWay = ({ pullRequest, error }: Change) => !pullRequest && !error;

async function openedOrStuck({ changes }: Client, asked: Change, deadline: number): Promise<Change> {
  let change = asked;
  while (isOnItsWay(change) && Date.now() < deadline) {
    await sleep(LOOK_EVERY_MS);
    change = await changes.get(change.id);
  }
  return change;
}

async function outcomeText({ changes }: Client, change: Change): Promise<string> {
  const text =
    pullRequestText(change) ?? `no pull request yet. ${change.error ?? whyText(await changes.why(change.id))}`;
  return withOwnName(`${shortId(change.id)}: ${text}`);
}

async function pr(ids: string[], options: Globals): Promise<void> {
  const client = connect(options);
  const asked = await forEachId(ids, options, client.changes.pullRequest);
  const deadline = Date.now() + PATIENCE_MS;
  const changes = await Promise.all(asked.map((change) => openedOrStuck(client, change, deadline)));
  if (changes.some(({ pullRequest, error }) => !pullRequest && error)) process.exitCode = EXIT.failed;
  if (options.json) return printJson(ids.length === 1 ? changes[0] : { changes });
  for (const change of changes) print(await outcomeText(client, change));
}

export default (command: Command) =>
  command
    .description('push changes, open a pull request for each, and print its address')
    .argument('<ids...>', CHANGE_IDS)
    .addHelpText('after', examples('pr 3f2a 9c01'))
    .action(pr);
