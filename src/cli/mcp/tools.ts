import { z } from 'zod';
import { BackendName } from '../../protocol/backend-name.ts';
import { BACKENDS, PERMISSIONS } from '../../protocol/backends.ts';
import type { JobInput } from '../../protocol/job-request.ts';
import { isFinal, JOB_STATUSES } from '../../protocol/job-status.ts';
import { attaching } from '../files/attach.ts';
import { jobFromPrompt } from '../submission/draft.ts';
import { CHANGE_TOOLS, refuseToLand } from './change-tools.ts';
import { attachablePath, readArtifact } from './file-tools.ts';
import { jobSummary, listEntry, whyOf } from './job-summary.ts';
import { TALK_TOOLS } from './talk-tools.ts';
import { id, idempotencyKey, READS, text, tool } from './tool.ts';
import { watch } from './watch.ts';

/** MCP clients commonly give up on a call after 60 s. */
const MAX_WAIT_SECONDS = 50;
const MAX_LISTED = 50;

const submitJob = tool({
  description: 'Queue a job for a coding agent. Returns at once, with its id and who takes it or what it waits for.',
  inputSchema: z.strictObject({
    prompt: text('The whole task. With the backend shell, a command line.'),
    type: z
      .enum(['session', 'research', 'autopilot', 'workflow'])
      .describe('session (the default): one task. research: a read-only report. autopilot: loops until done.')
      .optional(),
    title: z.string().optional(),
    // Shown as plain text, since some model APIs refuse a tool whose schema has anyOf beside a type.
    backend: text(`${BACKENDS.join(', ')}, or an added agent.`)
      .pipe(BackendName)
      .optional(),
    model: z.string().optional(),
    permissions: z.enum(PERMISSIONS).describe("At most what the runner's owner allows.").optional(),
    ask: z.boolean().describe('Let it ask questions, and ask a person for what it would be denied.').optional(),
    cwd: text('The folder to work in. By default the one that this server runs in.').optional(),
    project: text("The name of a runner's root, such as scratch. cwd is then relative to it.").optional(),
    repo: text('A clone URL, in place of cwd. The runner clones it.').optional(),
    worktree: z.boolean().describe('Work on a new git branch, in a worktree of its own.').optional(),
    sandbox: z.boolean().describe('Confine it to its folder, where it may run any command.').optional(),
    verify: text('A command that must pass before the job counts as done, such as npm test.').optional(),
    attachments: z.array(z.string()).describe("Files in this server's folder for the job to read.").optional(),
    artifacts: z.array(z.string()).describe('Globs of files to collect from its folder when it ends.').optional(),
    timeoutSeconds: z.int().positive().optional(),
    runner: text('Run only on the runner of this name.').optional(),
    priority: z.int().describe('Higher goes first.').optional(),
    scheduledAt: text('Not before this ISO 8601 time, with its zone.').optional(),
    after: z.array(z.string()).describe('Ids of jobs that must be done first.').optional(),
    idempotencyKey,
  }),
  annotations: {},
  async run(client, { prompt, type, title, runner, priority, scheduledAt, after, idempotencyKey, ...payload }) {
    payload.attachments &&= payload.attachments.map(attachablePath);
    const request = jobFromPrompt(prompt, { job: { type, title, runner, priority, scheduledAt, after }, payload });
    return jobSummary(
      client,
      await client.jobs.submit(await attaching(client)(request as JobInput), { idempotencyKey }),
    );
  },
});

const watchJob = tool({
  description:
    'Wait until a job ends, asks something, or waitSeconds pass. Returns its state, the end of its new output and, once it has ended, its result. While ended is false, call again with the cursor.',
  inputSchema: z.strictObject({
    id,
    waitSeconds: z.int().min(1).max(MAX_WAIT_SECONDS).default(30),
    cursor: text('From the last call, to get only the output since then.').optional(),
  }),
  annotations: READS,
  run: watch,
});

const followUp = tool({
  description:
    'Send a further prompt to a job that has ended: a new job goes on in the same agent session. With no prompt, a rate-limited job is tried again now.',
  inputSchema: z.strictObject({ id, prompt: z.string().optional(), idempotencyKey }),
  annotations: {},
  async run(client, { id, prompt, idempotencyKey }) {
    const job = await client.jobs.get(id);
    if (isFinal(job.status)) refuseToLand(job);
    return jobSummary(client, await client.jobs.resume(job.id, { prompt }, { idempotencyKey }));
  },
});

const cancelJob = tool({
  description: 'Cancel a job and stop its agent. Its record and its edits so far stay.',
  inputSchema: z.strictObject({ id }),
  annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
  run: async (client, { id }) => listEntry(await client.jobs.cancel(id)),
});

const listJobs = tool({
  description: 'List jobs, newest first.',
  inputSchema: z.strictObject({
    status: z.array(z.enum(JOB_STATUSES)).optional(),
    search: text('Text in the title.').optional(),
    mine: z.boolean().describe('Only jobs submitted with the token that this server uses.').optional(),
    limit: z.int().min(1).max(MAX_LISTED).default(20),
    cursor: text('The nextCursor of the page before.').optional(),
  }),
  annotations: READS,
  async run(client, { search: q, mine, ...filter }) {
    const createdBy = mine ? (await client.sessions.current()).name : undefined;
    const { jobs, nextCursor } = await client.jobs.page({ ...filter, createdBy, q });
    return { jobs: jobs.map(listEntry), nextCursor };
  },
});

const whyJob = tool({
  description: 'Say why a job is in its state, and what would move it on.',
  inputSchema: z.strictObject({ id }),
  annotations: READS,
  run: (client, { id }) => whyOf(client, id),
});

export const TOOLS = {
  submit_job: submitJob,
  watch_job: watchJob,
  follow_up_job: followUp,
  cancel_job: cancelJob,
  list_jobs: listJobs,
  why_job: whyJob,
  read_artifact: readArtifact,
  ...CHANGE_TOOLS,
  ...TALK_TOOLS,
};
