// A look at the files of a job that is under way. The plane asks its runner, and passes the answer on unstored.
import { z } from 'zod';
import { Name } from './fields.ts';
import { LIMITS } from './limits.ts';

export const LOOK_PATH = '/api/internal/looks';

export interface Look {
  jobId: string;
  folder: string;
  inWorktree: boolean;
  /** When the job first started, in epoch milliseconds on the plane's clock. */
  startedAt: number;
}

/** The patch, or why there is none. */
export const Seen = z.union([
  z.object({ patch: z.string().max(LIMITS.patchBytes) }),
  z.object({ problem: z.string().max(4000) }),
]);
export type Seen = z.infer<typeof Seen>;

export const LookAnswer = z.object({ runner: Name, jobId: z.string().max(64), seen: Seen });
export type LookAnswer = z.infer<typeof LookAnswer>;
