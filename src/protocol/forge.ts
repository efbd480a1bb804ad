// A forge is one repository on GitHub, Gitea or Forgejo, with the token by which the plane acts there.
import { z } from 'zod';
import { fields, isPlainObject, matching, Name, oneOf, wholeNumber } from './fields.ts';
import { JobRequest, Payload } from './job-request.ts';
import { jsonBytes } from './text.ts';

export const FORGE_KINDS = ['github', 'gitea'] as const;
export type ForgeKind = (typeof FORGE_KINDS)[number];

export const FORGE_LIMITS = {
  forges: 20,
  jobBytes: 50_000,
  /** Follow-ups in a row that reviews and comments can start on one pull request, before a person is told. */
  reviewRounds: 10,
} as const;

export const DEFAULT_LABEL = 'bifrost';

// No message quotes the URL, which may hold a password, or the token.
const ServerUrl = z
  .url({ protocol: /^https?$/, normalize: true, abort: true, error: 'must start with https:// or http://.' })
  .max(500)
  .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'cannot hold a user name or a password. Give a token.')
  .refine((url) => !/[?#]/.test(url), "must be the server's address alone, such as https://github.com.")
  .overwrite((url) => url.replace(/(\/api\/v[13])?\/*$/, '').replace('//api.github.com', '//github.com'));

const RepoName = matching(/^\w[\w.-]{0,99}\/(?!\.\.?$)[\w.-]{1,100}$/, 'is OWNER/NAME, such as acme/shop').overwrite(
  (name) => name.replace(/\.git$/, ''),
);

const PAYLOAD_FIELDS = Object.keys(Payload.out.shape);

/** A field of the payload may also stand beside it. */
function nested(job: unknown): unknown {
  if (!isPlainObject(job) || !isPlainObject(job.payload ?? {})) return job;
  const part = (isOfPayload: boolean) =>
    Object.fromEntries(Object.entries(job).filter(([name]) => PAYLOAD_FIELDS.includes(name) === isOfPayload));
  return { ...part(false), payload: { ...part(true), ...(job.payload as object) } };
}

const JobDefaults = fields({
  type: oneOf(['session', 'autopilot']).optional(),
  /** Its `prompt` goes before each issue. With `cwd` or `project`, jobs work in that checkout and not in a clone. */
  payload: Payload.optional(),
  priority: wholeNumber(-1_000_000, 1_000_000).optional(),
  runner: Name.optional(),
  labels: z.array(Name).max(20).optional(),
  portable: z.boolean().optional(),
  maxAttempts: wholeNumber(1, 100).optional(),
  autoRetry: z.boolean().optional(),
});

export const ForgeJob = z
  .preprocess((job: z.input<typeof JobDefaults>) => nested(job), JobDefaults)
  .superRefine(({ type = 'session', payload = {}, ...rest }, context) => {
    const refuse = (path: PropertyKey[], message: string) => context.addIssue({ code: 'custom', path, message });
    const { worktree, resumeSessionId } = payload;
    if (worktree === false) refuse(['payload', 'worktree'], 'cannot be false: a pull request needs a branch.');
    if (typeof worktree === 'object' && worktree.branch !== undefined) {
      refuse(['payload', 'worktree', 'branch'], 'would put all issues on one branch. Leave it out.');
    }
    if (resumeSessionId) refuse(['payload', 'resumeSessionId'], 'would put all issues in one session. Leave it out.');
    if (jsonBytes(payload) > FORGE_LIMITS.jobBytes) refuse(['payload'], `can have ${FORGE_LIMITS.jobBytes} bytes.`);
    const whole = JobRequest.safeParse({ ...rest, type, payload: { prompt: 'An issue', ...payload } });
    for (const { path, message } of whole.error?.issues ?? []) refuse(path, message);
  });
export type ForgeJob = z.output<typeof ForgeJob>;

/** For a repository that is there already it replaces the token, and `label` and `job` if they are given. */
export const ForgeRequest = fields({
  /** Forgejo is `gitea`. */
  kind: z.preprocess((kind: ForgeKind) => (/^\s*forgejo\s*$/i.test(String(kind)) ? 'gitea' : kind), oneOf(FORGE_KINDS)),
  /** The server. For `github` it is https://github.com by default. */
  url: ServerUrl.optional(),
  repo: RepoName,
  token: z
    .string()
    .trim()
    .regex(/^[!-~]{1,2000}$/, 'is empty, or has a character that no token has. Copy it again.'),
  /** On an issue, it starts a job. */
  label: matching(/^[^\p{C},]{1,50}$/u, 'has up to 50 characters, and no comma').optional(),
  /** The defaults for jobs from issues. They are sandboxed, unless this has `sandbox: false`. */
  job: ForgeJob.optional(),
}).refine(({ kind, url }) => kind === 'github' || url !== undefined, {
  path: ['url'],
  message: "is required for Gitea: the server's address, such as https://gitea.example.com.",
});
export type ForgeRequest = z.output<typeof ForgeRequest>;
export type ForgeInput = z.input<typeof ForgeRequest>;

/** `token` and `access` wait for a person. The others pass by themselves. */
export const FORGE_ERROR_KINDS = ['token', 'access', 'rate_limit', 'unreachable'] as const;
export type ForgeErrorKind = (typeof FORGE_ERROR_KINDS)[number];

const instant = z.iso.datetime();

/** Its token is never read back. */
export const Forge = z.object({
  id: z.string(),
  kind: z.enum(FORGE_KINDS),
  url: z.string(),
  repo: z.string(),
  label: z.string(),
  job: ForgeJob,
  /** Whose token it is. */
  account: z.string(),
  /** What jobs from issues clone, so a runner's BIFROST_REPOS must allow it. */
  cloneUrl: z.string(),
  /** Where the forge can post its webhooks. */
  webhookUrl: z.string(),
  /** Why the plane cannot work with it now, and the fix. */
  error: z.string().nullable(),
  errorKind: z.enum(FORGE_ERROR_KINDS).nullable(),
  errorSince: instant.nullable(),
  createdAt: instant,
});
export type Forge = z.infer<typeof Forge>;

/** Only adding a forge shows the secret that its webhooks must be signed with. */
export const NewForge = Forge.extend({ webhookSecret: z.string() });
export type NewForge = z.infer<typeof NewForge>;
