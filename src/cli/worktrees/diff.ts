import type { Command } from 'commander';
import { closingNoteOf, filesOf } from '../../protocol/patch.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { examples, JOB_ID } from '../help.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, printPiece, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

const fileStats = (patch: string) =>
  filesOf(patch).map(({ path, insertions, deletions }) => ({ path, insertions, deletions }));

async function diff(id: string, options: Globals & { stat?: boolean }): Promise<void> {
  const { jobs, changes } = connect(options);
  const [{ branch, commit, diffstat, changeId }, patch] = await Promise.all([jobs.get(id), jobs.diff(id)]);
  if (options.json) {
    printJson({ branch, commit, diffstat, ...(options.stat ? { files: fileStats(patch) } : { patch }) });
  } else if (!patch) tell(`The branch ${branch} has no changes.`);
  else if (options.stat) {
    const rows = filesOf(patch).map(({ path, insertions, deletions }) => [`+${insertions}`, `-${deletions}`, path]);
    await printTable(['ADDED', 'REMOVED', 'FILE'], rows);
    if (diffstat)
      print(`${branch}: ${counted(diffstat.files, 'file')}, +${diffstat.insertions} -${diffstat.deletions}`);
  } else if (process.stdout.isTTY) await printPiece(patch);
  // In a pipe every byte counts, for git apply.
  else await new Promise((resolve) => process.stdout.write(patch, resolve));
  const note = closingNoteOf(patch);
  if (options.json) return;
  if (note) tell(note);
  const isOutdated = changeId && (await changes.get(changeId)).commit !== commit;
  if (isOutdated) tell(`The branch has moved on since this job. For all of it: bifrost review ${shortId(changeId)}`);
}

export default (command: Command) =>
  command
    .description("print the patch of a job's branch, from any machine")
    .argument(...JOB_ID)
    .option('--stat', 'only the files, and how many lines of each changed')
    .addHelpText('after', examples('diff 3f2a', 'diff 3f2a --stat', 'diff 3f2a | git apply'))
    .action(diff);
