import { type Command, Option } from 'commander';
import { answerAdvice, questionText } from '../../protocol/asking.ts';
import type { Job } from '../../protocol/job.ts';
import type { Question } from '../../protocol/talk.ts';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples, JOB_ID } from '../help.ts';
import { wordsOrStdin } from '../input/text-input.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

interface Options extends Globals {
  allow?: boolean;
  deny?: boolean;
  forJob?: boolean;
  all?: boolean;
  question?: string;
}

function openQuestion({ id, status, question, errorKind, denied }: Job, named: string | undefined): Question {
  if (question?.id.startsWith(named ?? '')) return question;
  const instead =
    errorKind === 'permission' && denied?.length
      ? `To allow what it was denied, and go on: bifrost resume ${shortId(id)} --allow`
      : 'Somebody may have answered it. See what waits: bifrost inbox';
  const now = question
    ? `now has another question. ${questionText(question)}\n${answerAdvice(id, question)}`
    : `is ${status}, and has no open question. ${instead}`;
  throw new Error(`Nothing was changed: job ${shortId(id)} ${now}`);
}

function verdictOf({ kind }: Question, { deny, forJob }: Options): string {
  if (kind === 'question') return deny ? 'Declined' : 'Answered';
  if (deny) return 'Denied';
  return forJob ? 'Allowed from now on' : 'Allowed once';
}

async function answer(typed: string, words: string[], options: Options): Promise<void> {
  // An agent's command would find the token that the machine's owner has stored.
  if (process.env.BIFROST_JOB_ID) throw new Error('This command runs inside a job, and only a person may answer.');
  const { jobs } = connect(options);
  const job = await jobs.get(typed);
  const question = openQuestion(job, options.question);
  const text = (await wordsOrStdin(words)).trim();
  const allow = options.deny ? false : options.allow || options.forJob;
  if (question.kind === 'permission' ? allow === undefined : allow !== false && !text) {
    throw new UsageError(`${questionText(question)}\n${answerAdvice(job.id, question)}`);
  }
  const scope = options.forJob ? 'job' : undefined;
  const result = await jobs.answer(job.id, { questionId: question.id, allow, text, scope, all: options.all });
  const ids = result.answered.map(shortId);
  const whom = `job${ids.length > 1 ? 's' : ''} ${ids.join(', ')}`;
  printResult(options, result, `${questionText(question)}\n${verdictOf(question, options)}, for ${whom}.`);
}

export default (command: Command) =>
  command
    .description("answer a job's question, or allow or deny what it asks to do")
    .argument(...JOB_ID)
    .argument('[text...]', 'the answer, or the reason for a denial, or - to read it from stdin')
    .option('--allow', 'allow it once')
    .option('--for-job', 'allow the same request for the rest of the job')
    .addOption(new Option('--deny', 'deny it, or decline to answer').conflicts(['allow', 'forJob']))
    .option('--all', 'give the same answer to every job that waits with the same request')
    .option('--question <id>', 'answer only if this is still the open question')
    .addHelpText(
      'after',
      examples('answer 3f2a --allow --all', 'answer 3f2a --deny "Use npm run format"', 'answer 3f2a "Keep both"'),
    )
    .action(answer);
