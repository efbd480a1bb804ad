// Jobs as an agent is told of them: few fields, and every text cut to a size that spares its context.

import type { Client } from '../../client/client.ts';
import { filesText } from '../../protocol/file-rules.ts';
import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { cutMiddle } from '../../protocol/text.ts';
import { printable } from '../output/terminal.ts';
import { modelWarnings } from '../submission/model-warning.ts';

const RESULT_CHARS = 12_000;
export const REMARK_CHARS = 2000;

export const bounded = (text: string | null, chars: number) => (text ? cutMiddle(printable(text), chars) : undefined);

export const listEntry = ({ id, title, status, errorKind, backend, runnerName, createdAt, createdBy }: Job) => ({
  id,
  title: printable(title),
  status,
  errorKind: errorKind ?? undefined,
  backend,
  runner: runnerName ?? undefined,
  createdAt,
  createdBy: createdBy ?? undefined,
});

export async function whyOf({ jobs }: Client, id: string) {
  const { code, summary, fix } = await jobs.why(id);
  return { code, summary: bounded(summary, REMARK_CHARS), fix: bounded(fix, REMARK_CHARS) };
}

/** Its text is in `why`. */
const questionOf = ({ question }: Job) => (question ? { id: question.id, kind: question.kind } : undefined);

/** How a job ended, or why it has not. */
export async function jobSummary(client: Client, job: Job) {
  if (!isFinal(job.status)) {
    // A job that was just queued must not look refused because of this, or it would be submitted again.
    return {
      ...listEntry(job),
      ended: false,
      question: questionOf(job),
      warnings: modelWarnings(job)[0],
      why: await whyOf(client, job.id).catch(() => undefined),
    };
  }
  return {
    ...listEntry(job),
    ended: true,
    result: bounded(job.lastMessage ?? job.output, RESULT_CHARS),
    error: bounded(job.error, REMARK_CHARS),
    warnings: bounded(job.warnings.join('\n'), REMARK_CHARS),
    branch: job.branch ?? undefined,
    changeId: job.changeId ?? undefined,
    diffstat: job.diffstat ?? undefined,
    artifacts: bounded(filesText(job.artifacts), REMARK_CHARS),
    sandboxed: job.sandboxed || undefined,
    verified: job.verification?.passed,
    usage: job.usage ?? undefined,
  };
}
