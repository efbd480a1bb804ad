// The inbox in words: each item with the command that deals with it.
import { answerAdvice, questionText, withNothingHidden } from '../../protocol/asking.ts';
import type { InboxItem } from '../../protocol/inbox.ts';
import { counted, cutEnd, shellWord, shortId } from '../../protocol/text.ts';
import { oneLine } from '../output/terminal.ts';
import { fromNow } from '../output/time-text.ts';

const TITLE_CHARS = 70;
const QUOTE_CHARS = 300;

const quote = (text: string) => cutEnd(oneLine(text), QUOTE_CHARS);

/** The lines after it are a check's output or a list of files, which `why` shows as they are. */
const firstLine = (text: string) => text.split('\n', 1).join('');

/** An error's fix follows its cause on a new line, and would run into it on the same one. */
function errorLines(text: string): string[] {
  const [cause = '', ...rest] = cutEnd(text, QUOTE_CHARS).split('\n');
  return [cause, rest.join(' ')].map(oneLine).filter(Boolean);
}

type Failure = Extract<InboxItem, { kind: 'failure' }>;

function failureAdvice({ id, isRun, errorKind }: Failure): string {
  if (isRun) return `Once the cause is mended: bifrost run:iterate ${shortId(id)}`;
  if (errorKind === null) return `To answer: bifrost resume ${shortId(id)} "ANSWER"`;
  return `See: bifrost why ${shortId(id)}`;
}

/** The one action takes the place of the error, whose advice is for the runner's owner. */
function failureLines(failure: Failure): string[] {
  const { id, text, errorKind, resumable, denied } = failure;
  if (errorKind === 'verify') return [quote(firstLine(text)), failureAdvice(failure)];
  if (errorKind !== 'permission' || !resumable || denied.length === 0)
    return [...errorLines(text), failureAdvice(failure)];
  const commands = denied.map((command) => `  ${withNothingHidden(command)}`);
  return ['It was denied:', ...commands, `To allow that and go on: bifrost resume ${shortId(id)} --allow`];
}

/** What a person is asked to allow is never cut. */
function itemLines(item: InboxItem): string[] {
  const id = shortId(item.id);
  switch (item.kind) {
    case 'permission':
    case 'question': {
      const others = item.jobs.length - 1;
      const alike =
        others > 0 ? [`The same is asked by ${counted(others, 'other job')}. To answer all, add --all.`] : [];
      return [questionText(item.question), answerAdvice(id, item.question), ...alike];
    }
    case 'approval':
      return item.steps.flatMap(({ key, question }) => [
        quote(question),
        `To approve: bifrost task:post ${id} ${shellWord(key)} --status ok`,
      ]);
    case 'forge':
      return [oneLine(item.text)];
    case 'failure':
      return failureLines(item);
    case 'change': {
      if (item.change.errorKind) return [`It did not land. ${quote(firstLine(item.text))}`, `See: bifrost why ${id}`];
      const unfinished = item.change.finished ? [] : ['Its job did not get done, so it may be incomplete.'];
      return [quote(item.text), ...unfinished, `To read it: bifrost review ${id}`];
    }
  }
}

export const itemText = (item: InboxItem): string =>
  [
    `${shortId(item.id)}  ${item.kind}  ${cutEnd(oneLine(item.title), TITLE_CHARS)}  (${fromNow(item.since)})`,
    ...itemLines(item).map((lines) => lines.replace(/^/gm, '  ')),
  ].join('\n');
