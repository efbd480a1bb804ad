import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { quoted } from '../../protocol/fields.ts';
import { shellWord } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { wordsOrStdin } from '../input/text-input.ts';
import { withOwnName } from '../invocation.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { typedComment } from './typed-comment.ts';
import { CHANGE_ID, commentedText, placeText } from './view.ts';

interface Options extends Globals {
  old?: boolean;
  remove?: string;
}

async function remove({ changes }: Client, id: string, typed: string, options: Options): Promise<void> {
  const [found, other] = (await changes.get(id)).comments.filter((each) => each.id.startsWith(typed));
  if (!found || other) {
    throw new UsageError(
      `${quoted(typed)} is not the id of one comment. See them with: bifrost changes ${shellWord(id)}`,
    );
  }
  printResult(options, await changes.removeComment(id, found.id), `Removed the comment on ${placeText(found)}.`);
}

async function comment(id: string, words: string[], options: Options): Promise<void> {
  const client = connect(options);
  if (options.remove !== undefined) {
    if (words.length > 0) throw new UsageError('Give either a comment or --remove.');
    return remove(client, id, options.remove, options);
  }
  const request = typedComment(words);
  if (options.old && !request.path) throw new UsageError('--old goes with a place, such as src/app.ts:12');
  const body = await wordsOrStdin([request.body]);
  const saved = await client.changes.comment(id, { ...request, body, side: options.old ? 'old' : undefined });
  const next = `To send the comments to its agent: bifrost revise ${shellWord(id)}`;
  printResult(options, saved, withOwnName(`${commentedText(saved)} ${next}`));
}

export default (command: Command) =>
  command
    .description('comment on a line of a change, or on all of it, for the next revise')
    .argument(...CHANGE_ID)
    .argument('[text...]', 'PATH:LINE if it is about a line, then the comment, or - to read that from stdin')
    .option('--old', 'LINE is one that the change removes, by its number before')
    .option('--remove <comment>', 'take back a comment that has not been sent')
    .addHelpText('after', examples('comment 3f2a src/app.ts:12 "Handle an empty list"', 'comment 3f2a "Add a test"'))
    .action(comment);
