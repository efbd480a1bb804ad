import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { quoted } from '../../protocol/fields.ts';
import { INBOX_LIMIT } from '../../protocol/inbox.ts';
import { counted } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { itemText } from './inbox-text.ts';

async function list(options: Globals): Promise<void> {
  const inbox = await connect(options).inbox.get();
  printResult(options, inbox, withOwnName(inbox.items.map(itemText).join('\n\n')) || 'Nothing waits for you.');
  if (options.json) return;
  if (inbox.truncated) tell(`There are more: it shows the newest ${INBOX_LIMIT} of each kind.`);
  if (inbox.items.some(({ kind }) => kind === 'failure')) tell('To let a failure be: bifrost inbox dismiss ID');
}

/** Each is the start of an item's id, which may be a run's, or else whatever finds a job. */
async function failureIds(client: Client, typed: string[]): Promise<string[]> {
  const failures = (await client.inbox.get()).items.filter(({ kind }) => kind === 'failure');
  const find = async (word: string) => {
    const job = await client.jobs.get(word).catch((error: Error) => error);
    const matches = failures.filter(({ id }) => (job instanceof Error ? id.startsWith(word) : id === job.id));
    if (matches[0] && !matches[1]) return matches[0].id;
    if (job instanceof Error) throw job;
    if (job.status === 'failed') return job.id;
    throw new Error(`Job ${quoted(word)} is ${job.status}. Only a failure can be dismissed.`);
  };
  return Promise.all(typed.map(find));
}

async function dismiss(typed: string[], options: Globals & { all?: boolean }): Promise<void> {
  if (typed.length > 0 === Boolean(options.all)) throw new UsageError('Give the ids of failures, or else --all.');
  const client = connect(options);
  const result = await client.inbox.dismiss(options.all ? { all: true } : { ids: await failureIds(client, typed) });
  printResult(options, result, `Dismissed ${counted(result.dismissed, 'failure')}.`);
}

export default (command: Command) => {
  command
    .summary('show all that waits for you: questions, failures, changes')
    .description('show all that waits for you: questions, approvals, failures and changes')
    .addHelpText('after', examples('inbox', 'inbox dismiss 3f2a', 'inbox dismiss --all'));
  command.command('list', { isDefault: true }).description('show it, the most pressing first').action(list);
  command
    .command('dismiss [ids...]')
    .description('take failures out of it')
    .option('--all', 'every failure')
    .action(dismiss);
};
