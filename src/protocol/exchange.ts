// The one conversation between a runner and the plane: "here is what I hold and have to report", "here is what to do".
// It runs over a WebSocket, or as a POST when there is none. Any message may be lost, late or repeated, and both
// sides ignore fields that they do not know.

import { z } from 'zod';
import type { Backend } from './backends.ts';
import type { Budget } from './budget.ts';
import { type ChangeList, ChangeStatement, type Errand } from './change-exchange.ts';
import { Name } from './fields.ts';
import { Usage } from './job.ts';
import type { Payload } from './job-request.ts';
import { ERROR_KINDS } from './job-status.ts';
import type { JobType } from './job-types.ts';
import { LIMITS } from './limits.ts';
import type { Look } from './look.ts';
import { OUTPUT_TYPES } from './output.ts';
import type { ProblemDocument } from './problem.ts';
import { RunnerProfile } from './runner.ts';
import { type RunOrder, RunStatement } from './runs/exchange.ts';
import { AskedQuestion, type Talk } from './talk.ts';
import { jsonBytes } from './text.ts';
import { Work } from './work.ts';

export const EXCHANGE_VERSION = 1;
export const EXCHANGE_PATH = '/api/internal/exchange';
/** Takes `?runner=NAME`. The plane answers the text `ping` with `pong`, without waking. */
export const SOCKET_PATH = '/api/internal/socket';

/** `lease` is the fencing token: the number of the claim, counting from 1 within the job. */
export const Lease = z.object({ jobId: z.string().max(64), lease: z.int().positive() });
export type Lease = z.infer<typeof Lease>;

export const Chunks = z.array(
  z.object({
    seq: z.int().positive(),
    type: z.enum(OUTPUT_TYPES).catch('note'),
    text: z.string().max(LIMITS.chunkChars),
    tool: z.string().max(200).optional(),
  }),
);

/** Whatever a runner needs to carry a job on. The plane keeps it and hands it back, unread. */
export const Checkpoint = z
  .record(z.string(), z.unknown())
  .refine((checkpoint) => jsonBytes(checkpoint) <= LIMITS.checkpointBytes, 'is too large.');
export type Checkpoint = z.infer<typeof Checkpoint>;

/** How a lease ended. The runner says what happened, and the plane decides what follows. */
export const Outcome = z.object({
  /**
   * - `crashed`: the runner died under the job. This spends an attempt.
   * - `handed_back`: the runner stopped the job through no fault of the job's: a shutdown, an expired lease, an order.
   */
  result: z.enum(['done', 'failed', 'crashed', 'handed_back']).catch('failed'),
  errorKind: z.enum(ERROR_KINDS).optional().catch('agent'),
  /** What happened and the fix, for every result but `done`. */
  error: z.string().optional(),
  /** The reset that the CLI stated, in epoch milliseconds on the plane's clock. */
  resetAt: z.number().optional(),
  /** The limit is on this job's model alone, not on the whole account. */
  modelOnly: z.boolean().optional(),
  /** With a limit: no agent has answered in this job yet, so another runner can start it afresh and nothing is lost. */
  untouched: z.boolean().optional(),
  /** With `handed_back`: it was stopped while it waits for a person. */
  parked: z.boolean().optional(),
  exitCode: z.int().optional(),
  /** Of this lease alone. */
  usage: Usage.optional(),
  warnings: z.array(z.string()).optional(),
  /** An agent's closing message. */
  lastMessage: z.string().optional(),
  /** The branch's whole diff, within `LIMITS.patchBytes`. */
  patch: z
    .string()
    .refine((patch) => jsonBytes(patch) <= LIMITS.patchBytes, 'is too large.')
    .optional(),
});
export type Outcome = z.infer<typeof Outcome>;

export const JobUpdate = Lease.extend({
  /** From the oldest chunk that has not been acknowledged. Whatever is sent here is stored. */
  chunks: Chunks.optional(),
  /** Null drops a session that cannot be resumed. */
  sessionId: z.string().max(200).nullable().optional(),
  folder: z.string().max(4096).optional(),
  checkpoint: Checkpoint.optional(),
  /** The model has answered under this lease, so its backend is neither limited nor locked out. */
  answered: z.boolean().optional(),
  work: Work.partial().optional(),
  /** The fullest window of the account's quota, where the CLI tells: the share used, from 0 to 1, and its reset. */
  quota: z.object({ used: z.number(), resetAt: z.number() }).optional(),
  /** Every message up to this `seq` is in the agent's session. */
  heard: z.int().nonnegative().optional(),
  /** The question that is open. Null: none is, and any answer has been taken. A lease that ends on one parks the job. */
  question: AskedQuestion.nullable().optional(),
  /** Sent with the last chunks, or after them. */
  outcome: Outcome.optional(),
});
export type JobUpdate = z.infer<typeof JobUpdate>;

/** Also the heartbeat. A runner has one in flight at a time. */
export const Exchange = z.object({
  type: z.literal('exchange'),
  version: z.int(),
  /** Rises with each exchange of one process, and comes back as `replyTo`. */
  id: z.int(),
  runner: Name,
  /** Random, and kept with the spool. It tells a restarted runner from another machine of the same name. */
  spoolId: z.string().max(64),
  profile: RunnerProfile,
  /** Every lease that is running, or whose outcome has not been acknowledged. */
  holding: z.array(Lease),
  reports: z.array(JobUpdate),
  runs: RunStatement.optional(),
  changes: ChangeStatement.optional(),
  /** The jobs that a person on the runner's machine has taken over, or is waiting to. */
  attached: z.array(z.object({ jobId: z.string().max(64), by: z.string().max(200), isInside: z.boolean() })).optional(),
  /** It is sent on a socket whose pings come as often as heartbeats, and so can stand for them. */
  pings: z.boolean().optional(),
  /** The runner's last word before it exits. It turns offline at once. */
  leaving: z.boolean().optional(),
});
export type Exchange = z.infer<typeof Exchange>;

/** New output of watched jobs, for their viewers. It is neither stored nor answered. Socket only. */
export const LiveOutput = z.object({ type: z.literal('live'), output: z.array(Lease.extend({ chunks: Chunks })) });
export type LiveOutput = z.infer<typeof LiveOutput>;

/** What a job inherits from one that it came after. */
export interface Input extends Partial<Pick<Work, 'branch' | 'commit' | 'pushed'>> {
  jobId: string;
  title: string;
  output?: string;
}

export interface Assignment extends Lease {
  type: JobType;
  title: string;
  payload: Payload;
  backend: Backend;
  model: string | null;
  attempt: number;
  portable: boolean;
  /** The plane has had reports under this lease. A runner that has no trace of it has lost that to a power cut. */
  hasRun: boolean;
  /** The session to carry on: the job's own, or at first `payload.resumeSessionId`. Null once the job has moved. */
  sessionId: string | null;
  /** Where the job, or the one that it follows up, worked on this runner before. */
  folder: string | null;
  checkpoint: Checkpoint | null;
  /** What it has to show so far. A follow-up starts with the branch of the job that it follows. */
  work: Partial<Work>;
  inputs: Input[];
  /** Its own cap or the plane's, whichever is lower, and what its earlier leases have spent of that. */
  budget: Budget | null;
  spent: Usage | null;
  /** Set from the second lease on: why the previous one ended, and the end of the output so far. */
  previous: { reason: string; output: string } | null;
  /** Set for a follow-up: what a fresh session must be told if the old one is gone. */
  parent: { task: string; output: string } | null;
  errand?: Errand;
  /** It was given out of turn, for a person who attaches. It needs no slot, and is handed back if nobody does. */
  isForAttach?: true;
  talk?: Talk;
}

/** What a runner should do. Orders repeat until they have taken effect, so each must be harmless twice. */
export interface Orders {
  start?: Assignment[];
  /** Leases that are no longer this runner's. It stops their agents, then reports their last output and an outcome. */
  stop?: (Lease & { reason: string })[];
  /** For running leases: the messages that have not been heard, and an answer that has not been taken. */
  talk?: (Lease & Talk)[];
  /** All jobs of this runner that have a viewer. It replaces the previous list. */
  watched?: string[];
  /** Jobs that have a new viewer, who lacks their unacknowledged output: report on each that has some. */
  joined?: string[];
  /** Jobs whose unacknowledged output somebody is waiting for: report on each now, even with no chunks. */
  flush?: string[];
  /** Jobs whose changes so far somebody is waiting to see. */
  looks?: Look[];
  /** In a reply, every run that is this runner's to hold. In a push, those that have news. */
  runs?: RunOrder[];
  /** A run is waiting for a runner: exchange now, to be given it. */
  runIsWaiting?: boolean;
  /** Only in a reply. */
  changes?: ChangeList;
  /** The runner's list of changes is out of date: exchange now, to be given it. */
  changesHaveMoved?: boolean;
}

export interface Reply extends Orders {
  type: 'reply';
  replyTo: number;
  version: number;
  /** The plane's clock, in epoch milliseconds. */
  now: number;
  heartbeatSeconds: number;
  /** For this long, pings do as heartbeats. News of the runner's own, or any push, ends that. */
  quietSeconds?: number;
  /** A portable job may be given to another runner this long after the exchange was sent. */
  leaseSeconds: number;
  /** When a waiting job or a schedule next falls due, on the plane's clock. */
  nextWorkAt: number | null;
  /** One for each report. `stored` is the last chunk in D1. Once `closed`, nothing more is wanted of the lease. */
  acks: (Lease & { stored: number; closed: boolean })[];
}

/** For a quiet runner, which would else learn only at its next exchange that its machine should stay awake. */
export type Forecast = { type: 'forecast' } & Pick<Reply, 'now' | 'nextWorkAt'>;

/** Over HTTP a reply is the body of a 200, and a refusal is a problem document. */
export type PlaneMessage =
  | Reply
  | ({ type: 'push' } & Orders)
  | Forecast
  | { type: 'refusal'; replyTo: number | null; problem: ProblemDocument };
