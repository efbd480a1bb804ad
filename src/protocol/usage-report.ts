import { z } from 'zod';
import { ShownBackend } from './backend-name.ts';
import { Usage } from './job.ts';

/** What one model spent on one day, counted when each lease ends. */
export const DailyUsage = Usage.extend({
  /** `YYYY-MM-DD`, in the plane's `timeZone`. */
  day: z.iso.date(),
  backend: ShownBackend,
  model: z.string().nullable(),
  leases: z.int(),
  /** The leases that reported no cost, and so are missing from `costUsd`. */
  unpriced: z.int(),
});
export type DailyUsage = z.infer<typeof DailyUsage>;

export const PersonUsage = DailyUsage.extend({ createdBy: z.string().nullable() });
export type PersonUsage = z.infer<typeof PersonUsage>;

export const UsageReport = z.object({
  timeZone: z.string(),
  today: z.iso.date(),
  usage: z.array(DailyUsage),
  /** The same rows, each split by whose jobs they were. */
  people: z.array(PersonUsage).optional(),
});
export type UsageReport = z.infer<typeof UsageReport>;
