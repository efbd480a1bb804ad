import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Change } from '../../protocol/change.ts';
import { Problem } from '../../protocol/problem.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { page } from '../output/pager.ts';
import { print, printJson, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { type Reading, readingOf, readingText } from './reading.ts';
import { typedComment } from './typed-comment.ts';
import { CHANGE_IDS, commentedText, discardedText, queuedText } from './view.ts';

const CHOICES = ['land', 'discard', 'comment', 'revise', 'view', 'next', 'quit'] as const;
type Choice = (typeof CHOICES)[number];

const MENU = CHOICES.map((choice) => choice.replace(/./, '[$&]')).join(' ');

/** Undefined after Ctrl-C or Ctrl-D. The keyboard is let go after each line, so that a pager can have it. */
function ask(question: string): Promise<string | undefined> {
  const keyboard = createInterface({ input: process.stdin, output: process.stdout });
  return new Promise((resolve) => {
    keyboard.on('close', () => resolve(undefined));
    keyboard.question(`${question} `, (line) => {
      resolve(line.trim());
      keyboard.close();
    });
  });
}

/** A bare Enter chooses nothing, so that one too many cannot pass a change unread. */
async function choose(place: string): Promise<Choice> {
  const typed = (await ask(`\n${place} ${MENU}:`))?.toLowerCase() ?? 'quit';
  return CHOICES.find((choice) => typed === choice || typed === choice[0]) ?? choose(place);
}

/** Does what was chosen, and says whether the walk is through with this change. */
async function act({ changes }: Client, { id }: Change, choice: Choice): Promise<boolean> {
  if (choice === 'land') print((await changes.landMany({ ids: [id] })).changes.map(queuedText).join('\n'));
  if (choice === 'discard') print(withOwnName(discardedText(await changes.discard(id))));
  if (choice === 'comment') {
    const typed = await ask('Comment, after PATH:LINE if it is about a line:');
    if (typed) print(commentedText(await changes.comment(id, typedComment(typed.split(' ')))));
    return false;
  }
  if (choice === 'revise') {
    const typed = await ask('Anything to add to the comments? (Enter for nothing)');
    if (typed === undefined) return false;
    print(`Sent to its agent, as job ${shortId((await changes.revise(id, { prompt: typed || undefined })).id)}.`);
  }
  return true;
}

/** Shows a change, and asks until something is decided. Gives the last choice. */
async function visit(client: Client, id: string, place: string): Promise<Choice> {
  const reading = await readingOf(client, id);
  const { change } = reading;
  page(`\n${readingText(reading)}`);
  await client.changes.markSeen(id, { jobId: change.headJobId });
  while (true) {
    const choice = await choose(place);
    if (choice === 'view') return visit(client, id, place);
    if (choice === 'land' && (await client.changes.get(id)).commit !== change.commit) {
      tell('It has changed while you read, and was not landed. Here it is as it is now.');
      return visit(client, id, place);
    }
    try {
      if (await act(client, change, choice)) return choice;
    } catch (error) {
      if (!(error instanceof Problem || error instanceof UsageError)) throw error;
      tell(`error: ${error.message}`);
    }
  }
}

async function walk(client: Client, ids: string[]): Promise<void> {
  let landing = 0;
  for (const [index, id] of ids.entries()) {
    const choice = await visit(client, id, `${index + 1}/${ids.length}`);
    if (choice === 'quit') break;
    if (choice === 'land') landing++;
  }
  if (landing > 0) tell(`\nYou have asked to land ${counted(landing, 'change')}. To see how it goes: bifrost changes`);
}

async function review(typedIds: string[], options: Globals): Promise<void> {
  const client = connect(options);
  const open = async () => (await client.changes.list()).flatMap(({ id, state }) => (state === 'open' ? id : []));
  const ids = typedIds.length > 0 ? typedIds : await open();
  if (ids.length === 0 && !options.json) return print('No change is open.');
  if (process.stdin.isTTY && process.stdout.isTTY && !options.json) return walk(client, ids);

  const readings: Reading[] = [];
  for (const id of ids) readings.push(await readingOf(client, id));
  if (options.json)
    printJson({ changes: readings.map(({ change, patch, note }) => ({ ...change, patch, patchNote: note })) });
  else process.stdout.write(`${readings.map(readingText).join('\n\n\n')}\n`);
}

export default (command: Command) =>
  command
    .summary('read each change, and land, discard or comment on it')
    .description('read each open change, and land, discard, comment on or revise it; into a pipe, only print them')
    .argument('[ids...]', `${CHANGE_IDS} (default: all that are open)`)
    .addHelpText('after', examples('review', 'review 3f2a', 'review > changes.txt'))
    .action(review);
