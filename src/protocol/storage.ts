import { z } from 'zod';

export const FREE_SPACE =
  'To make room, keep logs for less long: bifrost settings set logDays 1. The setting recordDays frees records too.';

export const Storage = z.object({
  /** The size of the plane's database. */
  bytes: z.int(),
  /** Null where only the disk limits it. */
  limitBytes: z.int().nullable(),
  /** Once it is nearly full: how full, and what to do. */
  warning: z.string().nullable(),
});
export type Storage = z.infer<typeof Storage>;
