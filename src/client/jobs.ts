import type { JobEvent, JobHistory } from '../protocol/history.ts';
import type { AnsweredJob, Job, JobFilter, JobPage, JobPatch, PatchedJob, Why } from '../protocol/job.ts';
import type { JobEdit, JobInput, ResumeRequest, RetryRequest } from '../protocol/job-request.ts';
import type { AnswerRequest, Message, MessageList } from '../protocol/talk.ts';
import { type StreamOptions, streamEvents } from './job-stream.ts';
import { type Call, segment, type Transport } from './transport.ts';

export interface CreateOptions {
  /** Makes the request safe to repeat from another call or process. Each call makes its own by default. */
  idempotencyKey?: string;
}

const JOBS = '/api/remote-jobs';

// Browsers withhold crypto.randomUUID from pages that came over plain HTTP.
export const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

export const keyed = (body: unknown, { idempotencyKey = randomKey() }: CreateOptions = {}): Call => ({
  body,
  headers: { 'idempotency-key': idempotencyKey },
  repeatable: true,
});

/** Wherever an id is asked for, a unique prefix will do. */
export function jobsAt(transport: Transport) {
  const at = (id: string, part = '') => `${JOBS}/${segment(id)}${part}`;
  const create = (path: string, body: unknown, options?: CreateOptions) =>
    transport.json<Job>('POST', path, { ...keyed(body, options), expect: 'payload' });
  const page = (filter: JobFilter = {}) =>
    transport.json<JobPage>('GET', JOBS, { query: filter, expect: 'nextCursor' });
  const stream = (id: string, options?: StreamOptions) => streamEvents(transport, at(id, '/stream'), options);

  return {
    submit: (job: JobInput, options?: CreateOptions) => create(JOBS, job, options),

    /** Queues all of them or none. */
    async submitAll(jobs: JobInput[], options?: CreateOptions): Promise<Job[]> {
      return (await transport.json<{ jobs: Job[] }>('POST', JOBS, { ...keyed(jobs, options), expect: 'jobs' })).jobs;
    },

    get: (id: string) => transport.json<Job>('GET', at(id), { expect: 'payload' }),

    page,

    /** Every job that matches, page after page. `limit` is the size of a page. */
    async *all(filter: JobFilter = {}): AsyncGenerator<Job, void> {
      let cursor = filter.cursor;
      do {
        const { jobs, nextCursor } = await page({ ...filter, cursor });
        yield* jobs;
        cursor = nextCursor ?? undefined;
      } while (cursor);
    },

    patch: (id: string, patch: JobPatch) =>
      transport.json<PatchedJob>('PATCH', at(id), { body: patch, expect: 'payload' }),

    cancel: (id: string) => transport.json<Job>('DELETE', at(id), { repeatable: true, expect: 'payload' }),

    /** Retries a rate-limited job now. For a final job, gives a new one in the same agent session. */
    resume: (id: string, request: ResumeRequest = {}, options?: CreateOptions) =>
      create(at(id, '/resume'), request, options),

    /** Submits a final job afresh, as a new one. */
    retry: (id: string, request: RetryRequest = {}, options?: CreateOptions) =>
      create(at(id, '/retry'), request, options),

    /** Changes a job that has not started. */
    edit: (id: string, edit: JobEdit) =>
      transport.json<Job>('POST', at(id, '/edit'), { body: edit, repeatable: true, expect: 'payload' }),

    /** Its agent gets the message once: now if it is working, else at its next start. */
    say: (id: string, text: string, options?: CreateOptions) =>
      transport.json<Message>('POST', at(id, '/messages'), { ...keyed({ text }, options), expect: 'sentAt' }),

    async messages(id: string): Promise<Message[]> {
      return (await transport.json<MessageList>('GET', at(id, '/messages'), { expect: 'messages' })).messages;
    },

    /** Answers the record's `question`. */
    answer: (id: string, answer: AnswerRequest, options?: CreateOptions) =>
      transport.json<AnsweredJob>('POST', at(id, '/answer'), { ...keyed(answer, options), expect: 'answered' }),

    why: (id: string) => transport.json<Why>('GET', at(id, '/why'), { expect: 'summary' }),

    log: (id: string) => transport.text(at(id, '/log')),

    /** What a job has changed, as a patch. One that is under way shows its changes so far. */
    diff: (id: string) => transport.text(at(id, '/diff')),

    async history(id: string): Promise<JobEvent[]> {
      const events: JobEvent[] = [];
      let cursor: string | undefined;
      do {
        const page = await transport.json<JobHistory>('GET', at(id, '/events'), {
          query: { cursor },
          expect: 'events',
        });
        events.push(...page.events);
        cursor = page.nextCursor ?? undefined;
      } while (cursor);
      return events;
    },

    stream,

    /** Gives the record once the job is done, failed or cancelled. */
    async wait(id: string, options?: StreamOptions): Promise<Job> {
      for await (const message of stream(id, options)) if (message.event === 'end') return message.data;
      throw new Error(`The stream of job ${id} stopped before its end.`);
    },
  };
}
