import { z } from 'zod';
import { AgentName, BackendName } from './backend-name.ts';
import { EFFORTS, PERMISSIONS } from './backends.ts';
import { Budget } from './budget.ts';
import { chainFault } from './chain-order.ts';
import { fields, Instant, matching, Name, oneOf, Prose, quoted, wholeNumber } from './fields.ts';
import { ArtifactPatterns, Attachments } from './files.ts';
import { isAbsoluteFolder } from './folders.ts';
import { CLARA_MODES, JOB_TYPE_NAMES, JOB_TYPES, type JobType, RESEARCH_DEPTHS } from './job-types.ts';
import { LIMITS } from './limits.ts';
import { repoUrlFault } from './repo-url.ts';
import { Sandbox } from './sandbox.ts';
import { AllowedCommands } from './talk.ts';
import { jsonBytes } from './text.ts';
import { Verify, Worktree, worktreeOptions } from './work.ts';

// These two reach a CLI's arguments, so neither can start with a dash.
export const Model = matching(/^[a-zA-Z0-9][\w.:/@[\]-]{0,199}$/, 'is a model name such as opus or gemini-2.5-pro');
export const SessionId = matching(/^[a-zA-Z0-9][\w.:-]{0,199}$/, 'has only letters, digits and _ . : -');

export const Folder = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/, 'cannot hold a NUL character.');

export const RepoUrl = z
  .string()
  .trim()
  .max(1000, { abort: true })
  .refine((url) => !repoUrlFault(url), { error: ({ input }) => repoUrlFault(String(input)) });

const Priority = wholeNumber(-1_000_000, 1_000_000);

export const Payload = fields({
  prompt: Prose.optional(),
  topic: Prose.optional(),
  depth: oneOf(RESEARCH_DEPTHS).optional(),
  command: Prose.optional(),
  mode: oneOf(CLARA_MODES).optional(),
  maxIterations: wholeNumber(1, 1000).optional(),
  backend: BackendName.optional(),
  model: Model.optional(),
  effort: oneOf(EFFORTS).optional(),
  permissions: oneOf(PERMISSIONS).optional(),
  /** The agent may ask questions, and for what it would be denied. By default the plane's setting `ask`. */
  ask: z.boolean().optional(),
  allow: AllowedCommands.optional(),
  resumeSessionId: SessionId.optional(),
  timeoutSeconds: wholeNumber(1, LIMITS.timeoutSeconds).optional(),
  inactivitySeconds: wholeNumber(1, LIMITS.timeoutSeconds).optional(),
  fallback: z
    .array(fields({ backend: AgentName, model: Model.optional() }))
    .max(5)
    .optional(),
  cwd: Folder.optional(),
  project: Name.optional(),
  /** In place of a folder. The runner clones it, and the job gets a worktree. */
  repo: RepoUrl.optional(),
  worktree: Worktree.optional(),
  verify: Verify.optional(),
  budget: Budget.optional(),
  attachments: Attachments.optional(),
  /** Which files to collect from its folder when it ends. */
  artifacts: ArtifactPatterns.optional(),
  sandbox: Sandbox.optional(),
  /** False lets it work in a folder beside other agents. */
  exclusive: z.boolean().optional(),
});
export type Payload = z.output<typeof Payload>;

const TYPE_BOUND_FIELDS = new Set(Object.values(JOB_TYPES).flatMap((type) => [...type.taskFields, ...type.ownFields]));
const AGENT_ONLY_FIELDS = ['model', 'effort', 'permissions', 'allow', 'resumeSessionId', 'fallback', 'budget'] as const;

/** The fields of a payload that do not go together, each with what is wrong. */
function* conflicts(type: JobType, payload: Payload): Generator<[field: string, message: string]> {
  const { taskFields, ownFields, shell, readOnly } = JOB_TYPES[type];
  const taken: string[] = [...taskFields, ...ownFields];
  if (taskFields.every((field) => payload[field] === undefined)) {
    const modes = type === 'clara' ? ` (${CLARA_MODES.join(', ')})` : '';
    yield [taskFields[0] ?? '', `is required: a ${type} job needs ${taskFields.join(' or ')}${modes}.`];
  }
  for (const field of TYPE_BOUND_FIELDS) {
    if (payload[field] !== undefined && !taken.includes(field)) {
      yield [field, `does not belong to a ${type} job, which takes ${taken.join(', ')}.`];
    }
  }
  if (readOnly && (payload.permissions ?? 'read') !== 'read') {
    yield ['permissions', `can only be "read": a ${type} job is read-only.`];
  }
  if (payload.allow?.length && (readOnly || payload.permissions === 'read')) {
    yield ['allow', 'is for a job that may edit, and this one may only read.'];
  }
  if (payload.backend === 'shell') {
    if (payload.ask) yield ['ask', 'is for agents, and means nothing to the shell backend.'];
    if (!shell) yield ['backend', `cannot be "shell" for a ${type} job. Use the type workflow, or an agent backend.`];
    if (payload.command && payload.prompt) yield ['prompt', 'cannot go with command in a shell job: give one line.'];
    for (const field of AGENT_ONLY_FIELDS) {
      if (payload[field] !== undefined) yield [field, 'is for agents, and means nothing to the shell backend.'];
    }
  }
  const { cwd, project, repo, worktree } = payload;
  if (repo && (cwd || project)) yield ['repo', `cannot go with ${cwd ? 'cwd' : 'project'}: give one place to work.`];
  if (repo && worktree === false) yield ['worktree', 'cannot be false with repo: a clone has only worktrees.'];
  if (repo && worktreeOptions(worktree)?.copy)
    yield ['worktree', 'cannot have copy with repo: a clone has no files to copy. Use setup.'];
  if (cwd && !project && !isAbsoluteFolder(cwd)) {
    yield ['cwd', `must be an absolute path, or relative to a project that the payload names, not ${quoted(cwd)}.`];
  }
  if (cwd && project && (isAbsoluteFolder(cwd) || cwd.split(/[\\/]/).includes('..'))) {
    yield ['cwd', `must be a relative path that stays inside the project, not ${quoted(cwd)}.`];
  }
}

const Metadata = z.unknown().refine((json) => jsonBytes(json ?? null) <= LIMITS.metadataBytes, {
  error: ({ input }) =>
    `is ${jsonBytes(input)} bytes as JSON, and the limit is ${LIMITS.metadataBytes}. Keep an id there, and the rest elsewhere.`,
});

export const INHERITABLE = ['output', 'branch'] as const;

export const JobRequest = fields(
  {
    type: oneOf(JOB_TYPE_NAMES),
    payload: Payload,
    title: Prose.max(LIMITS.titleChars).optional(),
    priority: Priority.optional(),
    scheduledAt: Instant.optional(),
    runner: Name.optional(),
    labels: z.array(Name).max(20).optional(),
    portable: z.boolean().optional(),
    maxAttempts: wholeNumber(1, 100).optional(),
    autoRetry: z.boolean().optional(),
    /** What other jobs of the same list call it in their `after`. */
    name: Name.optional(),
    /** Ids of jobs, or names within the list. */
    after: z
      .union([Name.transform((one) => [one]), z.array(Name).max(100)], {
        error: 'must be a list of up to 100 job ids or names.',
      })
      .optional(),
    /** What those jobs hand on to this one. */
    inherit: z.array(oneOf(INHERITABLE)).max(2).optional(),
    /** Any JSON. Bifrost only keeps it, for the job's retries and follow-ups too. */
    metadata: Metadata.optional(),
  },
  { under: 'payload', names: Object.keys(Payload.out.shape) },
).superRefine(({ type, payload, name, after, inherit = [] }, context) => {
  if (name !== undefined && after?.includes(name)) {
    context.addIssue({ code: 'custom', path: ['after'], message: `makes a cycle: ${quoted(name)} is the job itself.` });
  }
  if (inherit.length > 0 && !after?.length) {
    context.addIssue({
      code: 'custom',
      path: ['inherit'],
      message: 'needs after, which says the jobs to inherit from.',
    });
  }
  if (inherit.includes('branch') && !payload.worktree && !payload.repo) {
    context.addIssue({ code: 'custom', path: ['inherit'], message: 'can have "branch" only with payload.worktree.' });
  }
  for (const [field, message] of conflicts(type, payload)) {
    context.addIssue({ code: 'custom', path: ['payload', field], message });
  }
  const bytes = jsonBytes(payload);
  if (bytes > LIMITS.payloadBytes) {
    const message = `is ${bytes} bytes, and the limit is ${LIMITS.payloadBytes}. Put long material in a file that the prompt names.`;
    context.addIssue({ code: 'custom', path: ['payload'], message });
  }
});
export type JobRequest = z.output<typeof JobRequest>;
export type JobInput = z.input<typeof JobRequest>;

export const JobBatch = z
  .array(JobRequest)
  .min(1)
  .max(LIMITS.jobsPerRequest, { abort: true })
  .superRefine((jobs, context) => {
    const fault = chainFault(jobs);
    if (fault) context.addIssue({ code: 'custom', ...fault });
  });

export const ResumeRequest = fields({
  prompt: Prose.optional(),
  /** For the follow-up, in place of the job's. */
  permissions: oneOf(PERMISSIONS).optional(),
  /** For the follow-up, beside those that the job was allowed. */
  allow: AllowedCommands.optional(),
  /** For the follow-up, beside the job's own. */
  attachments: Attachments.optional(),
});
export type ResumeRequest = z.output<typeof ResumeRequest>;

export const RetryRequest = fields({
  backend: AgentName.optional(),
  model: Model.optional(),
  cwd: Folder.refine(isAbsoluteFolder, {
    error: ({ input }) => `must be an absolute path, not ${quoted(input)}.`,
  }).optional(),
});
export type RetryRequest = z.output<typeof RetryRequest>;

/** A change to a job that has not started. A `scheduledAt` of null lets it start at once. */
export const JobEdit = fields({
  prompt: Prose.optional(),
  priority: Priority.optional(),
  scheduledAt: Instant.optional().nullable(),
}).refine((edit) => Object.keys(edit).length > 0, 'changes nothing. Give prompt, priority or scheduledAt.');
export type JobEdit = z.output<typeof JobEdit>;
