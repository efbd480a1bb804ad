// A job's question is open from its runner's report until a person answers, and the answer waits until the runner takes it.
import { quoted } from '../../protocol/fields.ts';
import type { AnsweredJob } from '../../protocol/job.ts';
import { problem } from '../../protocol/problem.ts';
import type { Answer, AnswerRequest, AskedQuestion, Question } from '../../protocol/talk.ts';
import { shortId } from '../../protocol/text.ts';
import type { Cycle } from '../engine/cycle.ts';
import { fleetOf } from '../fleet/book.ts';
import { jobsOf } from '../jobs/book.ts';
import { earlierSubmission, type Idempotency } from '../jobs/idempotency.ts';
import { changeLease } from '../jobs/output.ts';
import { type JobRow, submissions } from '../jobs/schema.ts';
import { findSubmission } from '../jobs/store.ts';
import { enqueue } from '../jobs/transitions.ts';
import { notify } from '../notifications/outbox.ts';
import { questionNews } from '../notifications/wording.ts';
import { iso } from '../time.ts';
import { pushTalk } from './orders.ts';
import { samenessOf } from './rules.ts';
import { jobsAsking } from './store.ts';

/** Takes a runner's word on what is open. It goes on telling of a question until it has heard the answer. */
export function noteQuestion(cycle: Cycle, job: JobRow, asked: AskedQuestion | null): void {
  if (asked && asked.id === (job.question ?? job.answer?.question)?.id) return;
  const jobs = jobsOf(cycle);
  if (job.question) jobs.appendEvent(job, 'answer', 'The agent no longer asks.', { questionId: job.question.id });
  const question = asked && { ...asked, askedAt: iso(cycle.now) };
  jobs.change(job, { question, answer: null });
  if (!question) return;
  changeLease(cycle, job, job.leases.length, { asked: question.id });
  jobs.appendEvent(job, 'question', question.text, { questionId: question.id, kind: question.kind });
  notify(cycle, questionNews(jobs.record(job), question));
}

function openQuestion({ id, question, status }: JobRow, questionId: string): Question {
  if (question?.id === questionId) return question;
  const now = question ? `It now asks something else: see bifrost show ${shortId(id)}` : `It is ${status}.`;
  throw problem(
    'conflict',
    `Job ${shortId(id)} has no open question ${quoted(questionId)}, so nothing was changed. Somebody may have answered it. ${now}`,
  );
}

function decisionOn({ kind }: Question, request: AnswerRequest): Pick<Answer, 'allow' | 'scope' | 'text'> {
  const { allow, scope = 'once' } = request;
  const text = request.text?.trim() ?? '';
  const missing = (field: string, message: string) => problem('invalid_request', message, [{ field, message }]);
  if (kind === 'permission') {
    if (allow === undefined) throw missing('allow', 'allow is required: the job asks for a permission.');
    return { allow, scope: allow ? scope : 'once', text };
  }
  if (allow !== false && !text) throw missing('text', 'text is required: the job asks a question.');
  return { allow: allow ?? true, scope: 'once', text };
}

function inWords({ question, allow, scope, text }: Answer): string {
  const verdicts =
    question.kind === 'question'
      ? ['Answered', 'Declined to answer']
      : [scope === 'job' ? 'Allowed for the rest of the job' : 'Allowed once', 'Denied'];
  return `${verdicts[allow ? 0 : 1]}${text ? `: ${text}` : '.'}`;
}

function give(cycle: Cycle, job: JobRow, answer: Answer): void {
  const { question, allow, scope } = answer;
  jobsOf(cycle).change(job, { question: null, answer });
  jobsOf(cycle).appendEvent(job, 'answer', inWords(answer), { questionId: question.id, allow, scope });
  if (job.status === 'running') pushTalk(cycle, job);
  else {
    enqueue(cycle, job, 'It has its answer.');
    const runner = fleetOf(cycle).named(job.boundTo);
    if (runner && !runner.online) fleetOf(cycle).change(runner, { awaitedSince: cycle.now });
  }
}

export async function answer(
  cycle: Cycle,
  id: string,
  request: AnswerRequest,
  idempotency?: Idempotency,
): Promise<AnsweredJob> {
  const jobs = jobsOf(cycle);
  const job = await jobs.find(id);
  const others = request.all && job.question ? (await jobsAsking(cycle.db, job.question.text)).map(jobs.adopt) : [];
  const stored = idempotency && (await findSubmission(cycle.db, idempotency.tokenId, idempotency.key));
  if (idempotency && earlierSubmission(cycle, idempotency, stored)) return { ...jobs.record(job), answered: [job.id] };

  const open = openQuestion(job, request.questionId);
  const decision = decisionOn(open, request);
  const answered: string[] = [];
  for (const each of new Set([job, ...others])) {
    if (!each.question || samenessOf(each.question) !== samenessOf(open)) continue;
    const { askedAt: _askedAt, ...question } = each.question;
    give(cycle, each, { question, ...decision, by: cycle.by ?? '' });
    answered.push(each.id);
  }
  if (idempotency)
    cycle.newRows(submissions).push({ ...idempotency, firstSeq: job.seq, count: 1, createdAt: cycle.now });
  return { ...jobs.record(job), answered };
}
