// What a job has to show, in words. Each is null or undefined for a job that has no such thing.
import type { Job } from '../../protocol/job.ts';
import { counted } from '../../protocol/text.ts';

export const changesText = ({ diffstat }: Pick<Job, 'diffstat'>) =>
  diffstat &&
  (diffstat.files === 0
    ? 'no changes'
    : `${counted(diffstat.files, 'file')} +${diffstat.insertions} -${diffstat.deletions}`);

export const branchText = (job: Job) =>
  job.branch && [job.branch, changesText(job), job.pushed && 'pushed'].filter(Boolean).join(', ');

export const verificationText = ({ verification }: Job) =>
  verification &&
  `${verification.command} ${verification.passed ? 'passed' : 'failed'}${verification.rounds > 1 ? ` in round ${verification.rounds}` : ''}`;

export const iterationsText = ({ iterations, stopReason }: Job) =>
  iterations ? `${counted(iterations, 'iteration')}${stopReason ? `, ended by ${stopReason}` : ''}` : null;
