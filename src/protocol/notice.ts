/** Something about a run that people may want to be notified of. */
export interface Notice {
  event: 'approval_needed' | 'run_completed' | 'run_failed';
  runId: string;
  /** The run's process id. */
  title: string;
  /** The question, the output or the error. */
  text: string;
  effectId?: string;
}
