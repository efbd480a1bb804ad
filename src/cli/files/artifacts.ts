import { join } from 'node:path';
import type { Command } from 'commander';
import { sizeText } from '../../protocol/file-rules.ts';
import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { shortId } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples, JOB_ID } from '../help.ts';
import { absolutePath } from '../machine-settings.ts';
import { printTable } from '../output/table.ts';
import { printJson, printResult, tell, warn } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { type Download, saveInto } from './save.ts';

function whyNone({ payload, status }: Job): string {
  if (!payload.artifacts?.length) return 'Only a job that is submitted with --artifact GLOB has any.';
  if (status === 'cancelled') return 'If it was cancelled a moment ago, its runner may still be sending them.';
  return isFinal(status) ? 'None was collected.' : `It is ${status}, and they are collected when it ends.`;
}

async function artifacts(id: string, options: Globals & { out?: string; force?: boolean }): Promise<void> {
  const { out, force, json } = options;
  if (out?.trim() === '' || (force && !out)) throw new UsageError('Give the folder to save in: --out DIR');
  const { jobs, files } = connect(options);
  const job = await jobs.get(id);
  const found = job.artifacts ?? [];
  if (!json) warn(job.warnings.filter((warning) => /\bartifacts?\b/.test(warning)));
  if (found.length === 0) {
    return json ? printJson({ artifacts: [] }) : tell(`Job ${shortId(job.id)} has no artifacts. ${whyNone(job)}`);
  }
  if (!out) {
    if (json) return printJson({ artifacts: found });
    await printTable(
      ['SIZE', 'NAME'],
      found.map(({ name, bytes }) => [sizeText(bytes), name]),
    );
    return tell(`To save them: bifrost artifacts ${shortId(job.id)} --out DIR`);
  }
  const folder = absolutePath(out);
  const downloads: Download[] = [];
  for (const file of found) downloads.push({ name: file.name, content: await files.download(job.id, file) });
  saveInto(folder, downloads, force);
  const saved = found.map((file) => ({ ...file, path: join(folder, file.name) }));
  printResult(options, { artifacts: saved }, saved.map(({ path }) => path).join('\n'));
}

export default (command: Command) =>
  command
    .description('list the files that a job has handed in, or save them')
    .argument(...JOB_ID)
    .option('--out <folder>', 'save them in this folder')
    .option('--force', 'replace files there that differ')
    .addHelpText('after', examples('artifacts 3f2a', 'artifacts 3f2a --out reports'))
    .action(artifacts);
