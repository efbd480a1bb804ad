import './task-text.css';
import type { Job } from '../../protocol/job.ts';
import { cutMiddle } from '../../protocol/text.ts';

const TASK_CHARS = 50_000;

export const TaskText = ({
  job: {
    payload: { mode, topic, command, prompt },
  },
}: {
  job: Job;
}) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
  <p className="job-task lines" tabIndex={0}>
    {cutMiddle([mode, topic, command, prompt].filter(Boolean).join('\n\n'), TASK_CHARS)}
  </p>
);
