import type { Fields } from './overlay.ts';

/** Turns the job's start, as it was typed, into an instant. Only then are the packages for that loaded. */
export async function withStartTime(job: Fields, name: string): Promise<Fields> {
  if (job.scheduledAt === undefined) return job;
  const { typedTime } = await import('../input/typed-time.ts');
  return { ...job, scheduledAt: typedTime(name, String(job.scheduledAt), 'future') };
}
