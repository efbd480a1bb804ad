import { Problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import type { Globals } from '../program.ts';

/** The inbox shows the ids of runs among those of jobs, and nothing tells them apart. */
export async function withRunInMind(noJob: Problem, typed: string, options: Globals): Promise<Problem> {
  const run = await connect(options)
    .runs.get(typed)
    .catch(() => undefined);
  if (!run) return noJob;
  const id = shortId(run.runId);
  const detail = `${id} is a run, and this command is for jobs. For its state and what to do next: bifrost run:status ${id}`;
  return new Problem({ ...noJob.document, detail });
}
