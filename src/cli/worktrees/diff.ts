import type { Command } from 'commander';
import { isFinal } from '../../protocol/job-status.ts';
import { closingNoteOf, filesOf } from '../../protocol/patch.ts';
import { counted, shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { examples, JOB_ID } from '../help.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, printPiece, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

async function diff(id: string, options: Globals & { stat?: boolean }): Promise<void> {
  const { jobs, changes } = connect(options);
  const [job, patch] = await Promise.all([jobs.get(id), jobs.diff(id)]);
  const { branch, commit, changeId, status } = job;
  const files = filesOf(patch).map(({ path, insertions, deletions }) => ({ path, insertions, deletions }));
  const note = closingNoteOf(patch);
  // The record counts only what is committed.
  const diffstat = isFinal(status)
    ? job.diffstat
    : {
        files: files.length,
        insertions: sum(files.map(({ insertions }) => insertions)),
        deletions: sum(files.map(({ deletions }) => deletions)),
      };
  if (options.json) printJson({ branch, commit, diffstat, note, ...(options.stat ? { files } : { patch }) });
  else if (files.length === 0) tell(isFinal(status) ? `The branch ${branch} has no changes.` : 'No changes so far.');
  else if (options.stat) {
    const rows = files.map(({ path, insertions, deletions }) => [`+${insertions}`, `-${deletions}`, path]);
    await printTable(['ADDED', 'REMOVED', 'FILE'], rows);
    const place = branch ?? job.folder;
    if (diffstat) print(`${place}: ${counted(diffstat.files, 'file')}, +${diffstat.insertions} -${diffstat.deletions}`);
  } else if (process.stdout.isTTY) await printPiece(patch);
  // In a pipe every byte counts, for git apply.
  else await new Promise((resolve) => process.stdout.write(patch, resolve));
  if (options.json) return;
  if (note) tell(note);
  const isOutdated = changeId && isFinal(status) && (await changes.get(changeId)).commit !== commit;
  if (isOutdated) tell(`The branch has moved on since this job. For all of it: bifrost review ${shortId(changeId)}`);
}

export default (command: Command) =>
  command
    .description("print a job's changes as a patch, from any machine, also while it runs")
    .argument(...JOB_ID)
    .option('--stat', 'only the files, and how many lines of each changed')
    .addHelpText('after', examples('diff 3f2a', 'diff 3f2a --stat', 'diff 3f2a | git apply'))
    .action(diff);
