import type { Command } from 'commander';
import {
  NOTIFICATION_EVENTS,
  NOTIFICATION_FORMATS,
  type Target,
  type TargetChange,
} from '../../protocol/notification.ts';
import { counted, shellWord } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { EXIT, UsageError } from '../exit.ts';
import { commaList, examples } from '../help.ts';
import { wordsOrStdin } from '../input/text-input.ts';
import { withOwnName } from '../invocation.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, printResult, tell } from '../output/terminal.ts';
import { fromNow } from '../output/time-text.ts';
import type { Globals } from '../program.ts';

interface Options extends Globals, Pick<TargetChange, 'format' | 'events'> {
  bearer?: string;
  to?: string;
  rename?: string;
}

/** `-` reads it from stdin, which keeps it out of the shell's history. */
const secretFrom = async (typed: string | undefined) => typed && wordsOrStdin([typed]);

async function settingsOf(url: string | undefined, { format, events, bearer }: Options): Promise<TargetChange> {
  if (url === '-' && bearer === '-') throw new UsageError('Only one of the URL and --bearer can come from stdin.');
  return { url: await secretFrom(url), token: await secretFrom(bearer), format, events };
}

const eventsText = ({ events }: Target): string =>
  events.length === NOTIFICATION_EVENTS.length ? 'all' : events.join(',');

const summary = (target: Target): string =>
  `${target.name}: ${eventsText(target)} events go to ${target.origin}, in the format ${target.format}.`;

async function add(name: string, typedUrl: string, options: Options): Promise<void> {
  const { url = '', ...settings } = await settingsOf(typedUrl, options);
  const target = await connect(options).notifications.create({ name, url, ...settings });
  if (options.json) return printJson(target);
  tell(`Added ${summary(target)}\nTry it with: bifrost notify test ${shellWord(target.name)}`);
  if (target.format !== 'webhook') return;
  tell('The secret that signs its deliveries is shown only this once:');
  print(target.secret);
}

async function change(name: string, options: Options): Promise<void> {
  const changes = { name: options.rename, ...(await settingsOf(options.to, options)) };
  const { notifications } = connect(options);
  const before = await notifications.list();
  const target = await notifications.change(name, changes);
  printResult(options, target, `Changed ${summary(target)}`);
  const hadToken = before.some(({ id, hasToken }) => id === target.id && hasToken);
  if (hadToken && !target.hasToken && changes.token === undefined) {
    const fix = `bifrost notify change ${shellWord(target.name)} --bearer TOKEN`;
    tell(`warning: Its bearer token was for the old address, and is dropped. To give it one: ${fix}`);
  }
}

function trouble({ name, lastError, nextAttemptAt }: Target): string[] {
  const next = nextAttemptAt ? ` Next attempt ${fromNow(nextAttemptAt)}.` : '';
  return lastError
    ? [withOwnName(`${name}: ${lastError}${next} To try now: bifrost notify test ${shellWord(name)}`)]
    : [];
}

async function list(options: Globals): Promise<void> {
  const targets = await connect(options).notifications.list();
  if (options.json) return printJson({ targets });
  if (targets.length === 0) return print(withOwnName('No targets. Add one with: bifrost notify add NAME URL'));
  await printTable(
    ['NAME', 'FORMAT', 'TO', 'BACKLOG', 'DELIVERED', 'EVENTS'],
    targets.map((target) => [
      target.name,
      target.format,
      target.origin,
      { text: String(target.backlog), style: target.lastError ? 'red' : undefined },
      target.lastDeliveredAt ? fromNow(target.lastDeliveredAt) : '-',
      eventsText(target),
    ]),
  );
  const notes = targets.flatMap(trouble);
  if (notes.length > 0) print(`\n${notes.join('\n')}`);
}

async function test(name: string, options: Globals): Promise<void> {
  const result = await connect(options).notifications.test(name);
  printResult(options, result, result.error ?? 'The receiver has accepted the test message.');
  if (!result.delivered) process.exitCode = EXIT.failed;
}

async function remove(name: string, options: Globals): Promise<void> {
  const target = await connect(options).notifications.remove(name);
  const dropped = target.backlog > 0 ? `, and its ${counted(target.backlog, 'undelivered notification')}` : '';
  printResult(options, target, `Removed the target ${target.name}${dropped}.`);
}

const withSettings = (command: Command): Command =>
  command
    .option('--format <format>', `${NOTIFICATION_FORMATS.join(', ')} (at first, what the URL's host suggests)`)
    .option('--events <events>', `some of ${NOTIFICATION_EVENTS.join(', ')} (at first, all)`, commaList)
    .option('--bearer <token>', 'a token that the receiver asks for, or - to read it from stdin; "" clears it');

export default (command: Command) => {
  command
    .description('send notifications to Slack, Discord, ntfy or a webhook (needs an admin token)')
    .addHelpText(
      'after',
      examples(
        'notify add phone https://ntfy.sh/YOUR-TOPIC --events failed,approval_needed',
        'notify add team - < slack-url.txt',
        'notify test phone',
      ),
    );
  withSettings(command.command('add').alias('create'))
    .description('add a target')
    .argument('<name>')
    .argument('<url>', "the receiver's URL, or - to read it from stdin")
    .action(add);
  command
    .command('list', { isDefault: true })
    .description('list the targets, with backlog and last error')
    .action(list);
  withSettings(command.command('change <name>'))
    .description('change a target, and try its backlog again')
    .option('--to <url>', 'its new URL, or - to read it from stdin')
    .option('--rename <name>', 'its new name')
    .action(change);
  command.command('test <name>').description('send a test message').action(test);
  command.command('remove <name>').alias('delete').description('remove a target and its backlog').action(remove);
};
